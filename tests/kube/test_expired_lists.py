"""A real API server takes minutes to expire a list, so a stand-in gives the answer that it would."""

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from kubernetes.aio.client import Configuration

from wavegate.kube.client import ApiError, Cluster

EXPIRED = {"kind": "Status", "code": 410, "message": "too old", "metadata": {"continue": "newer"}}
PAGES = {
    None: {"items": [1], "metadata": {"continue": "older"}},
    "older": EXPIRED,
    "newer": {"items": [2]},
}


@pytest.fixture
async def cluster():
    async def page(request):
        body = PAGES[request.query.get("continue")]
        return web.json_response(body, status=body.get("code", 200))

    app = web.Application()
    app.router.add_get("/things", page)
    async with TestServer(app) as server, Cluster(Configuration(f"http://127.0.0.1:{server.port}")) as client:
        yield client


async def test_a_list_that_need_not_be_consistent_goes_on_where_it_was(cluster):
    items = [bytes(item) async for page in cluster.pages("/things", consistent=False) for item in page.items]

    assert items == [b"1", b"2"]


async def test_a_consistent_list_fails(cluster):
    with pytest.raises(ApiError, match="too old"):
        [page async for page in cluster.pages("/things")]
