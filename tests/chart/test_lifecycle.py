"""Installing, upgrading and removing the chart, with its own RBAC, certificates and webhooks."""

from tests.lab import until
from tests.lab.manifests import WAVE, config_map, crd, namespace, wave_policy
from tests.lab.release import CHART, Release

POLICIES = "/apis/wavegate.io/v1alpha1/wavepolicies"


def test_install_enforces_upgrade_audits_and_uninstall_leaves_only_the_teams_policies(release):
    cluster = release.cluster
    assert "ENFORCING the baseline preset" in release.install()
    with release.replicas() as [replica]:
        assert "wave-range" in until(release.denial, "a denial")["message"]
        cluster.apply(namespace("lifecycle"), crd("Gadget", "lifecycle.example.com"))
        for created, wave in (("namespace/lifecycle", "-20"), ("crd/gadgets.lifecycle.example.com", "-10")):
            assert f'"{WAVE}":"{wave}"' in cluster.kubectl("get", created, "-ojsonpath={.metadata}").stdout
        cluster.apply(wave_policy("lifecycle-team", rules={"wave-range": {"action": "Deny", "max": 5}}))
        assert replica.complaints == []

    assert "Audit mode" in release.install({"mode": "Audit"})
    with release.replicas():
        admitted = cluster.apply(config_map("settings", wave=1000), namespace="lifecycle")
        assert "would be denied" in admitted.stderr
        assert "wave-range" in admitted.stderr

    release.uninstall()
    assert release.webhooks == []
    assert cluster.get(release.secret_path) == {}
    assert [policy["metadata"]["name"] for policy in cluster.get(POLICIES)["items"]] == ["lifecycle-team"]
    cluster.kubectl("delete", "wavepolicy/lifecycle-team")


def test_an_upgrade_changes_the_policy_and_the_webhook_entries_under_a_running_server(release):
    release.install()
    with release.replicas():
        until(release.denial, "a denial")
        release.install({"policy.spec.rules.wave-range.max": 1000, "syncGate.enabled": True})
        until(lambda: release.denial() is None, "the wider range")
        until(lambda: len(release.ca_bundles) == 1, "the new entry's caBundle")
        assert len(release.webhooks) == 4

        release.install()
        until(release.denial, "the narrower range")
        assert len(release.webhooks) == 3


def test_argo_cd_installs_the_chart_and_stays_synced(lab):
    release = Release(lab.cluster, "wavegate-gitops")
    destination = {"server": "https://kubernetes.default.svc", "namespace": release.namespace}
    app = lab.argocd.application("wavegate", destination=destination)
    app.patch({"spec": {"source": {"helm": {"valuesObject": {"webhook": {"failurePolicy": "Fail"}}}}}})
    app.commit(files=CHART)
    try:
        assert app.sync().succeeded
        with release.replicas():
            until(release.denial, "a denial")
            injected = release.ca_bundles
            lab.cluster.kubectl(
                "annotate", "wavepolicy/wavegate", "wavegate.io/paused-until=2099-01-01T00:00:00Z"
            )
            assert app.refresh()["sync"]["status"] == "Synced"

            assert app.sync().succeeded
            assert release.ca_bundles == injected
            assert release.denial() is None, "a sync must not undo the pause"
        assert app.sync().succeeded, "wavegate must not block its own repair while it is down"
    finally:
        app.delete()
        cluster_wide = "validatingwebhookconfigurations,mutatingwebhookconfigurations,wavepolicies"
        kinds = f"{cluster_wide},clusterroles,clusterrolebindings"
        lab.cluster.kubectl("delete", kinds, "--selector=app.kubernetes.io/name=wavegate")
