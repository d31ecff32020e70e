import pytest

from tests.lab.manifests import manifest
from wavegate.kube.client import Cluster
from wavegate.server.audit.report_writer import OMITTED, ReportWriter

OPEN, OLDER = "openreports.io/v1alpha1", "wgpolicyk8s.io/v1alpha2"


def body(*rules, omitted=0):
    return {"summary": {"fail": len(rules) + omitted}, "results": [{"rule": rule} for rule in rules]}


@pytest.fixture
async def write(lab):
    async with await Cluster.from_kubeconfig(lab.cluster.kubeconfig) as cluster:
        yield lambda bodies: ReportWriter(cluster).write(bodies)


async def test_reports_go_to_the_best_api_that_the_cluster_has(lab, write, serve_reports):
    def counts(api, *plurals):
        return [len(lab.cluster.get(f"/apis/{api}/{plural}")["items"]) for plural in plurals]

    bodies = {"": body("wave-range"), "default": body("wave-syntax")}
    assert await write(bodies) == 0

    serve_reports(OLDER)
    await write(bodies)
    assert counts(OLDER, "policyreports", "clusterpolicyreports") == [1, 1]

    serve_reports(OPEN)
    await write(bodies)
    assert counts(OPEN, "reports", "clusterreports") == [1, 1]
    assert counts(OLDER, "policyreports", "clusterpolicyreports") == [0, 0]


async def test_only_our_own_reports_are_written_and_only_when_they_change(lab, write, serve_reports):
    def stored(namespace):
        return lab.cluster.get(f"/apis/{OPEN}/namespaces/{namespace}/reports/wavegate")

    serve_reports(OPEN)
    same, changed, stale, taken = (lab.cluster.namespace(f"reported-{number}") for number in range(4))
    lab.cluster.apply(manifest(OPEN, "Report", "wavegate", namespace=taken))
    theirs = stored(taken)

    failures = await write(dict.fromkeys((same, changed, stale, taken, "deleted"), body("a", "b")))
    # An edit that a rewrite would undo.
    lab.cluster.api("PATCH", f"/apis/{OPEN}/namespaces/{same}/reports/wavegate", {"results": []})
    before = stored(same)
    await write({same: body("a", "b"), changed: body("b", omitted=3)})

    assert failures == 1
    assert (stored(same), stored(stale), stored(taken)) == (before, {}, theirs)
    assert [result["rule"] for result in stored(changed)["results"]] == ["b"]
    assert stored(changed)["metadata"]["annotations"][OMITTED] == "3"
