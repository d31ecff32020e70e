"""Stand-ins for the report CRDs, with no schema."""

import pytest

from tests.lab import until
from tests.lab.manifests import crd

_KINDS = {
    "openreports.io/v1alpha1": ("Report", "ClusterReport"),
    "wgpolicyk8s.io/v1alpha2": ("PolicyReport", "ClusterPolicyReport"),
}


@pytest.fixture
def serve_reports(lab):
    """Have the cluster serve a report API for the length of the test."""
    names = []

    def define(api_version):
        group, version = api_version.split("/")
        definitions = [crd(kind, group) for kind in _KINDS[api_version]]
        for definition, scope in zip(definitions, ("Namespaced", "Cluster"), strict=True):
            definition["spec"]["scope"] = scope
            definition["spec"]["versions"][0]["name"] = version
            names.append(definition["metadata"]["name"])
        lab.cluster.define(*definitions)
        until(lambda: len(lab.cluster.get(f"/apis/{api_version}").get("resources", ())) == 2, "discovery")

    yield define
    if names:
        lab.cluster.kubectl("delete", "customresourcedefinitions", *names)
