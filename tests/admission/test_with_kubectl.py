"""Plain kubectl against a real API server: no Application, so plans come from the live index."""

import pytest

from tests.admission.with_cluster import in_waves, names, policy_file
from tests.lab import Server
from tests.lab.manifests import config_map, deployment, job


@pytest.fixture(scope="module")
def server(lab, tmp_path_factory):
    policy = policy_file(tmp_path_factory.mktemp("policy"))
    with Server("--policy", policy, cluster=lab.cluster) as server, server.registered("direct"):
        yield server


@pytest.fixture
def apply(lab, server):
    """Apply objects to a namespace one at a time, and return all that kubectl says on standard error."""

    def apply(namespace, *objects):
        lab.cluster.namespace(namespace)
        return "".join(lab.cluster.try_apply(each, namespace=namespace).stderr for each in objects)

    return apply


@pytest.mark.parametrize(
    ("bad", "rule", "cause", "fix"),
    [
        (config_map("high", wave=1000), "wave-range", "outside the range -999..999", "from -999 to 999"),
        (config_map("half", wave="1.5"), "wave-syntax", "not a whole number", "write a whole number"),
        (job("typo", hook="presync"), "hook-type", 'unknown value "presync"', "write PreSync"),
    ],
)
def test_a_bad_annotation_is_denied_with_the_rule_the_cause_and_the_fix(apply, bad, rule, cause, fix):
    said = apply("direct-values", bad)

    assert f"is denied by {rule}" in said
    assert cause in said
    assert fix in said


def test_the_ends_of_the_range_and_a_padded_wave_pass(lab, apply):
    assert apply("direct-ends", *in_waves(-999, 999, "007")) == ""
    assert names(lab.cluster, "direct-ends") == {"a", "b", "c"}


def test_a_new_object_may_not_open_one_wave_too_many_but_renumbering_passes(lab, apply):
    said = apply("direct-count", *in_waves(1, 2, 3, 4))
    assert "ConfigMap/d is denied by wave-count" in said
    assert "commit of its own" in said

    assert apply("direct-count", *in_waves(1, 2, 3, 3)) == ""
    assert "denied" not in apply("direct-count", *in_waves(10, 20, 30, 30))
    lab.cluster.kubectl("delete", "configmap/a", "--namespace=direct-count")
    assert apply("direct-count", config_map("e", wave=40)) == ""


def test_a_declared_dependency_in_the_same_wave_is_denied(apply):
    web = deployment("web", wave=1, depends_on="Deployment/database")

    assert "is denied by same-wave-dependency" in apply(
        "direct-declared", deployment("database", wave=1), web
    )


def test_a_reference_in_a_chosen_wave_is_a_warning_unless_the_policy_is_strict(apply):
    together = [config_map("settings", wave=5), deployment("web", config="settings", wave=5)]

    assert "Warning: Deployment/web is flagged by same-wave-reference" in apply("direct-reference", *together)
    assert "is denied by same-wave-reference" in apply("direct-strict", *together)
    assert apply("direct-plain-strict", config_map("settings"), deployment("web", config="settings")) == ""


def test_label_tracking_groups_objects_by_their_instance(lab, tmp_path):
    def owned_by(instance, name, wave):
        return config_map(name, wave=wave, labels={"app.kubernetes.io/instance": instance})

    flags = ["--policy", policy_file(tmp_path), "--tracking=label"]
    where = lab.cluster.namespace("labelled-count")
    with Server(*flags, cluster=lab.cluster) as server, server.registered("labelled"):
        for wave in (1, 2, 3):
            lab.cluster.apply(owned_by("shop", f"shop-{wave}", wave), namespace=where)
        lab.cluster.apply(owned_by("search", "search-4", 4), namespace=where)

        assert "wave-count" in lab.cluster.try_apply(owned_by("shop", "shop-4", 4), namespace=where).stderr
