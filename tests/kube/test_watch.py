"""What a real API server cannot be made to do on demand. tests/faults/ has what it can."""

import asyncio
import json
from contextlib import suppress

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from kubernetes.aio.client import Configuration

from wavegate.kube.client import Cluster
from wavegate.kube.watch import Watch

DISCOVERY, THINGS = "/api/v1", "/api/v1/things"


class Names(set):
    def put(self, name, data):
        if name[1] == "poison":
            raise KeyError(name)
        self.add(name)

    drop = set.discard

    def names(self):
        return self


def things(*names):
    return {"items": [{"metadata": {"name": name}} for name in names]}


@pytest.fixture
def answers():
    kind = {"kind": "Thing", "name": "things", "namespaced": False, "verbs": ["list"]}
    return {DISCOVERY: {"resources": [kind]}, THINGS: things("a")}


@pytest.fixture
async def watch(answers):
    async def answer(request):
        if "watch" in request.query:
            await asyncio.sleep(0.1)
            return web.json_response({"type": "ERROR", "object": {"code": 410}}, dumps=_line)
        return web.json_response(answers.get(request.path), status=200 if request.path in answers else 404)

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with TestServer(app) as server, Cluster(Configuration(f"http://127.0.0.1:{server.port}")) as client:
        watch = Watch(client, "Thing", Names())
        task = asyncio.create_task(watch.run())
        await holds(watch, "a")
        yield watch
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


def _line(event):
    return json.dumps(event) + "\n"


async def eventually(condition):
    for _ in range(2000):
        if condition():
            return
        await asyncio.sleep(0.005)
    pytest.fail("the watch never got there")


async def holds(watch, *names):
    await eventually(lambda: watch.current and watch.mirror == {("", name) for name in names})


async def test_an_object_that_crashes_the_mirror_is_left_out_and_the_others_are_kept(watch, answers, caplog):
    answers[THINGS] = things("b", "poison", "c")

    await holds(watch, "b", "c")
    assert "KeyError" in caplog.text


async def test_an_answer_of_an_unforeseen_shape_takes_the_watch_down_only_while_it_lasts(
    watch, answers, caplog
):
    good, answers[DISCOVERY] = answers[DISCOVERY], {"resources": [{}]}
    await eventually(lambda: "a watch is down" in caplog.text)
    assert (watch.current, watch.mirror) == (False, {("", "a")})

    answers |= {DISCOVERY: good, THINGS: things("b")}

    await holds(watch, "b")


async def test_a_kind_is_forgotten_when_its_list_is_gone_and_not_when_discovery_omits_it(watch, answers):
    answers |= {DISCOVERY: {"resources": []}, THINGS: things("b")}
    await holds(watch, "b")

    del answers[THINGS]

    await holds(watch)
    assert watch.resource is None
