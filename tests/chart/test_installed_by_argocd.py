"""The chart as a self-healing Application that fails closed, and the documented emergency stops."""

import json

import pytest

from tests.lab import until
from tests.lab.application import IN_CLUSTER
from tests.lab.manifests import config_map
from tests.lab.release import CHART, CONFIGURATIONS, Release

NAMESPACE = "wavegate-gitops"


@pytest.fixture(scope="module")
def app(lab):
    app = lab.argocd.application("wavegate", destination={"server": IN_CLUSTER, "namespace": NAMESPACE})
    app.patch({"spec": {"source": {"helm": {"valuesObject": {"webhook": {"failurePolicy": "Fail"}}}}}})
    app.commit(files=CHART)
    assert app.sync().succeeded
    app.auto_sync(self_heal=True)
    yield app
    app.delete()
    kinds = "validatingwebhookconfigurations,mutatingwebhookconfigurations,wavepolicies"
    ours = "--selector=app.kubernetes.io/name=wavegate"
    lab.cluster.kubectl("delete", f"{kinds},clusterroles,clusterrolebindings", ours)


@pytest.fixture
def release(app):
    return Release(app.cluster, NAMESPACE)


def test_it_stays_synced_with_its_certificates_and_a_pause_outlasts_a_sync(app, release):
    with release.replicas():
        until(release.denial, "a denial")
        injected = release.ca_bundles
        app.cluster.kubectl(
            "annotate", "wavepolicies", "--all", "wavegate.io/paused-until=2099-01-01T00:00:00Z"
        )
        assert app.refresh()["sync"]["status"] == "Synced"

        assert app.sync(refresh=False).succeeded
        assert release.ca_bundles == injected
        assert release.denial() is None


def test_while_it_is_down_a_selector_that_matches_nothing_is_a_stop_that_holds(app):
    def writable():
        path = "/api/v1/namespaces/default/configmaps?dryRun=All"
        return app.cluster.api("POST", path, config_map("trial", wave=1)).is_success

    def patch(**operation):
        change = json.dumps([{"path": "/webhooks/0/objectSelector", **operation}])
        app.cluster.kubectl(
            "patch", "validatingwebhookconfiguration/wavegate", "--type=json", "--patch", change
        )

    until(lambda: not writable(), "the outage")
    patch(op="add", value={"matchLabels": {"stopped": "wavegate"}})
    until(writable, "the stop")
    assert app.refresh()["sync"]["status"] == "Synced"
    assert app.sync(refresh=False).succeeded
    assert writable()

    patch(op="remove")
    until(lambda: not writable(), "the end of the stop")


def test_while_it_is_down_argo_cd_can_still_reconfigure_it(app):
    def failure_policy():
        return app.cluster.get(CONFIGURATIONS.format("validating"))["webhooks"][0]["failurePolicy"]

    assert failure_policy() == "Fail"
    app.patch({"spec": {"source": {"helm": {"valuesObject": {"mode": "Audit"}}}}})
    until(lambda: failure_policy() == "Ignore", "the sync of the new values")
