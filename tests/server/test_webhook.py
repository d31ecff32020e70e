"""The routes, with reviews that misbehave."""

import asyncio

import httpx
import pytest

from tests.faults.clients import MIB, padded
from wavegate.admission.effort import OutOfTimeError
from wavegate.admission.reviewer import Reviewer
from wavegate.admission.wire import Response
from wavegate.server.webhook import webhook_app


async def allow(request, deadline):
    return Response(request.uid, True)


async def post(app, path, body):
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="https://wavegate") as client:
        return await client.post(path, content=body)


@pytest.mark.parametrize(("error", "status"), [(KeyError("secret"), 500), (OutOfTimeError("late"), 503)])
async def test_a_review_with_no_verdict_is_left_to_the_failure_policy(error, status):
    async def fail(request, deadline):
        raise error

    answer = await post(webhook_app(Reviewer(fail, allow)), "/validate", padded(10, wave=1))

    assert answer.status_code == status
    assert "secret" not in answer.text


async def test_a_caller_cannot_ask_for_more_time_than_the_api_server_can():
    allowed = []

    async def note(request, deadline):
        allowed.append(deadline - asyncio.get_running_loop().time())
        return await allow(request, deadline)

    await post(webhook_app(Reviewer(note, allow)), "/validate?timeout=9999s", padded(10, wave=1))

    assert 10 < allowed[0] < 30


async def test_a_large_sync_that_waits_for_argo_cd_keeps_no_large_object_waiting():
    asked, rendered = asyncio.Event(), asyncio.Event()

    async def gate(request, deadline):
        asked.set()
        await rendered.wait()
        return await allow(request, deadline)

    app, large = webhook_app(Reviewer(allow, allow, gate)), padded(6 * MIB, wave=1)
    sync = asyncio.create_task(post(app, "/validate/sync", large))
    await asked.wait()

    assert (await post(app, "/validate/objects", large)).is_success
    rendered.set()
    assert (await sync).is_success
