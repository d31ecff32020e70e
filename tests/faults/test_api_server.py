"""A real API server fails us in each way, while reviews go on.

The Application `shop` has `web` in wave 1, and `settings` in a wave that each test moves during the fault.
"""

import asyncio
import json
import time
from contextlib import asynccontextmanager, suppress

import httpx
import pytest
from prometheus_client import REGISTRY

from tests.admission.in_process import Webhook
from tests.faults.proxy import Proxy
from tests.lab import Server, until
from tests.lab.manifests import config_map, crd, deployment, manifest, review, wave_policy
from wavegate.admission import wire
from wavegate.admission.cluster_locator import ClusterLocator
from wavegate.kube.client import Cluster
from wavegate.model.annotations import TRACKING_ID
from wavegate.model.kinds import APPLICATION
from wavegate.model.tracking import Tracking
from wavegate.policy.context import Context
from wavegate.policy.store import PolicyStore

APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/default/applications"
ROLES = "/apis/rbac.authorization.k8s.io/v1/clusterroles"
READS = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch"]}]
EARLY, LATE = 0, 2


def web(wave=1):
    mark = {TRACKING_ID: "shop:apps/Deployment:default/web"}
    return review(deployment("web", namespace="default", config="settings", wave=wave, annotations=mark))


def put_settings_in(cluster, wave):
    listed = [{"kind": "ConfigMap", "name": "settings", "syncWave": wave}]
    listed += [{"group": "apps", "kind": "Deployment", "name": "web", "syncWave": 1}]
    status = {
        "sync": {"status": "OutOfSync", "revision": str(wave)},
        "resources": [item | {"namespace": "default", "status": "OutOfSync"} for item in listed],
    }
    if not cluster.get(APPLICATIONS):
        cluster.define(crd("Application", "argoproj.io"))
    cluster.api("POST", APPLICATIONS, manifest("argoproj.io/v1alpha1", "Application", "shop"))
    cluster.api("PATCH", f"{APPLICATIONS}/shop", {"status": status}).raise_for_status()


def metric(name, **labels):
    return REGISTRY.get_sample_value(f"wavegate_{name}", labels) or 0


def is_up():
    return metric("watch_up", kind=APPLICATION) == 1


class Replica:
    """Admission in the test's own process, where a watch can be made to renew every second."""

    def __init__(self, client):
        self.client = client
        self.locator = ClusterLocator(client, Tracking(), Context(), PolicyStore(), kinds=())
        self.locator.applications.watch.renew_seconds = 1
        self._reviewer = Webhook(locator=self.locator).reviewer

    async def allows(self, question, seconds=5):
        request = wire.read_review(json.dumps(question).encode())
        return (await self._reviewer.validate(request, asyncio.get_running_loop().time() + seconds)).allowed

    async def until(self, condition):
        """Wait, and all the while see that object rules hold."""
        async with asyncio.timeout(45):
            while True:
                assert not await self.allows(web(wave=1000), seconds=0.1)
                assert await self.allows(review(config_map("plain", namespace="default", wave=1)))
                if condition():
                    return
                await asyncio.sleep(0.05)

    async def follows(self, wave):
        def described():
            state = self.locator.applications.get(("default", "shop"))
            return state and state.described.revisions == (str(wave),)

        await self.until(lambda: is_up() and described())
        assert await self.allows(web()) == (wave == EARLY)


@asynccontextmanager
async def running(kubeconfig):
    async with await Cluster.from_kubeconfig(kubeconfig) as client:
        replica = Replica(client)
        task = asyncio.create_task(replica.locator.run())
        try:
            await replica.until(replica.locator.applications.watch.tried.is_set)
            yield replica
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task


async def test_applications_are_found_when_their_crd_appears_after_the_start(cluster):
    cluster.kubectl("delete", "crd", "applications.argoproj.io", "--ignore-not-found")
    async with running(cluster.kubeconfig) as replica:
        assert is_up()
        assert await replica.allows(web())

        await asyncio.to_thread(put_settings_in, cluster, LATE)

        await replica.follows(LATE)


async def test_a_watch_that_hangs_in_silence_is_noticed_and_its_stale_plan_denies_nothing(cluster, tmp_path):
    put_settings_in(cluster, LATE)
    async with Proxy(httpx.URL(cluster.url).port) as proxy:
        kubeconfig = tmp_path / "kubeconfig"
        kubeconfig.write_text(cluster.kubeconfig.read_text().replace(cluster.url, proxy.url))
        async with running(kubeconfig) as replica:
            await replica.follows(LATE)
            await asyncio.sleep(0.2)  # The list is in, and the watch is about to begin.
            proxy.silent, silenced = True, time.time()
            skipped = metric("plans_skipped_total", reason="timeout")

            put_settings_in(cluster, EARLY)

            assert await replica.allows(web(), seconds=0.1)
            assert metric("plans_skipped_total", reason="timeout") == skipped + 1
            await replica.until(lambda: not is_up())
            assert metric("watch_last_contact_timestamp_seconds", kind=APPLICATION) < silenced + 1
            proxy.reset()
            await replica.follows(EARLY)
            put_settings_in(cluster, LATE)
            await replica.follows(LATE)


async def test_an_expired_watch_is_followed_by_a_list(cluster, monkeypatch, caplog):
    put_settings_in(cluster, EARLY)
    async with running(cluster.kubeconfig) as replica:
        await replica.follows(EARLY)
        stream = replica.client.stream
        # The API server itself then answers 410: its history does not go back that far.
        monkeypatch.setattr(
            replica.client,
            "stream",
            lambda path, params, *more: stream(path, {**params, "resourceVersion": "1"}, *more),
        )
        await replica.until(lambda: not is_up())

        put_settings_in(cluster, LATE)
        monkeypatch.undo()

        await replica.follows(LATE)
    assert "a watch is down" not in caplog.text


async def test_plans_are_skipped_while_rbac_is_withdrawn(cluster, caplog):
    put_settings_in(cluster, LATE)
    cluster.apply(manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "reader") | {"rules": READS})
    cluster.kubectl("create", "serviceaccount", "reader")
    binding = ["--clusterrole=reader", "--serviceaccount=default:reader"]
    cluster.kubectl("create", "clusterrolebinding", "reader", *binding)
    token = cluster.kubectl("create", "token", "reader").stdout.strip()
    async with running(cluster.kubeconfig_for("reader", token)) as replica:
        await replica.follows(LATE)

        cluster.api("PATCH", f"{ROLES}/reader", {"rules": []}).raise_for_status()
        await replica.until(lambda: not is_up())

        skipped = metric("plans_skipped_total", reason="unreachable")
        assert await replica.allows(web())
        assert metric("plans_skipped_total", reason="unreachable") == skipped + 1
        assert any("is forbidden" in line.error for line in caplog.records if line.msg == "a watch is down")

        cluster.api("PATCH", f"{ROLES}/reader", {"rules": READS}).raise_for_status()
        await replica.follows(LATE)


@pytest.fixture
def joined(cluster):
    """`wavegate serve`, whose only limit of 100 on waves comes from a WavePolicy in the cluster."""
    put_settings_in(cluster, LATE)
    cluster.define_wave_policies()
    cluster.apply(wave_policy("team", rules={"wave-range": {"max": 100}}))
    with Server("--policy=baseline", cluster=cluster) as server:
        yield server


async def test_policies_hold_through_a_restart_of_the_api_server_and_plans_come_back(cluster, joined):
    def while_policies_hold(condition):
        def check():
            assert not joined.validate(web(wave=101), "/validate?timeout=1s")["allowed"]
            assert joined.ops.get("/readyz").is_success
            return condition()

        until(check, "the watch of Applications")

    def is_following():
        return joined.metric("wavegate_watch_up", kind=APPLICATION) == 1

    assert not joined.validate(web())["allowed"]

    cluster.apiserver.stop()
    while_policies_hold(lambda: not is_following())
    assert joined.validate(web())["allowed"]
    assert joined.metric("wavegate_plans_skipped_total", reason="unreachable") > 0

    await asyncio.gather(
        asyncio.to_thread(cluster.start_apiserver), asyncio.to_thread(while_policies_hold, is_following)
    )
    assert not joined.validate(web())["allowed"]
    assert "Traceback" not in joined.output
