"""The Argo CD client against a local stand-in, for what a real Argo CD will not do on request."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from wavegate.argocd import client
from wavegate.argocd.client import ArgoClient, ArgoError
from wavegate.certs.local import ensure_localhost
from wavegate.certs.serving import ServingCertificate


async def answer(request):
    match request.path:
        case "/slow":
            await asyncio.sleep(0.3)
        case "/refuse":
            return web.json_response({"message": "permission denied"}, status=403)
        case "/moved":
            return web.Response(status=307, headers={"Location": "/echo"})
        case "/login":
            return web.Response(text="<html>")
    return web.json_response({"authorization": request.headers["Authorization"]})


@asynccontextmanager
async def argocd(folder, *, trusted=True, **options):
    ensure_localhost(folder)
    certificate = ServingCertificate()
    certificate.load_folder(folder)
    (folder / "token").write_text("first\n")
    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=certificate.context).start()
    url = f"https://127.0.0.1:{runner.addresses[0][1]}"
    try:
        async with ArgoClient(
            url, folder / "token", folder / "ca.crt" if trusted else None, **options
        ) as api:
            yield api
    finally:
        await runner.cleanup()


async def test_the_token_is_read_again_when_it_changes(tmp_path):
    async with argocd(tmp_path) as api:
        assert await api.get("/echo", [], dict) == {"authorization": "Bearer first"}
        (tmp_path / "token").write_text("second")
        assert await api.get("/echo", [], dict) == {"authorization": "Bearer second"}


async def test_a_certificate_from_an_unknown_ca_is_refused(tmp_path):
    async with argocd(tmp_path, trusted=False) as api:
        with pytest.raises(ArgoError, match="certificate verify failed"):
            await api.get("/echo", [], dict)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/refuse", "403: permission denied"), ("/moved", "307"), ("/login", "makes no sense")],
)
async def test_any_answer_but_the_expected_one_is_an_error_with_its_cause(tmp_path, path, cause):
    async with argocd(tmp_path) as api:
        with pytest.raises(ArgoError, match=cause):
            await api.get(path, [], dict)


async def test_a_slow_or_oversized_answer_is_given_up(tmp_path, monkeypatch):
    async with argocd(tmp_path, seconds=0.1) as api:
        with pytest.raises(ArgoError, match="did not answer in time"):
            await api.get("/slow", [], dict)
    monkeypatch.setattr(client, "MAX_ANSWER_BYTES", 10)
    async with argocd(tmp_path) as api:
        with pytest.raises(ArgoError, match="larger than"):
            await api.get("/echo", [], dict)


def test_a_malformed_token_is_not_repeated_in_the_error(tmp_path):
    (tmp_path / "token").write_text("top secret")

    with pytest.raises(ArgoError, match="should hold one token") as error:
        ArgoClient("https://127.0.0.1", tmp_path / "token")

    assert "top secret" not in str(error.value)
