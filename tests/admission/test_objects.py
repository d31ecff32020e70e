"""Reviews with no cluster: plans come from the objects that were admitted."""

import asyncio

import pytest

from tests.admission.in_process import Webhook, ask, said
from tests.lab.manifests import review
from tests.objects import body, policy, policy_body
from wavegate.admission.locator import Locator
from wavegate.model.annotations import DEFAULTED_WAVE, PAUSED_UNTIL, TRACKING_ID
from wavegate.model.tracking import Tracking
from wavegate.policy.context import Context
from wavegate.sources.index import Index

OWNER = {"ownerReferences": [{"kind": "Deployment", "name": "web", "controller": True}]}
WEBS_ID = {TRACKING_ID: "shop:apps/Deployment:shop/web"}
CONTROLLER = {"username": "system:serviceaccount:kube-system:deployment-controller"}
ARGOCD = {"username": "system:serviceaccount:argocd:argocd-application-controller"}


def in_wave(name, wave, **more):
    return body(f"ConfigMap/shop/{name}", wave=wave, **more)


@pytest.fixture
def three_waves():
    webhook = Webhook(policy(extends="baseline", rules={"wave-count": {"max": 3}}))
    for name, wave in zip("abc", (1, 2, 3), strict=True):
        assert said(webhook.validate(in_wave(name, wave))) == ""
    return webhook


def test_a_new_object_may_not_open_one_wave_too_many(three_waves):
    assert "is denied by wave-count" in said(three_waves.validate(in_wave("d", 4)))
    assert said(three_waves.validate(in_wave("d", 3))) == ""


def test_renumbering_passes_even_where_it_adds_a_wave_for_a_while(three_waves):
    three_waves.validate(in_wave("d", 3))

    for name, old, new in zip("cdab", (3, 3, 1, 2), (30, 30, 10, 20), strict=True):
        assert three_waves.validate(in_wave(name, new), in_wave(name, old))["allowed"]
    assert not three_waves.validate(in_wave("e", 1))["allowed"]


def test_dry_runs_and_denied_writes_leave_no_trace_and_deletes_free_a_wave(three_waves):
    def delete(**more):
        three_waves.validate(in_wave("c", 3), in_wave("c", 3), operation="DELETE", object=None, **more)

    delete(dryRun=True)
    assert not three_waves.validate(in_wave("d", 4))["allowed"]
    delete()
    assert three_waves.validate(in_wave("d", 4), dryRun=True)["allowed"]
    assert not three_waves.validate(in_wave("high", 1000))["allowed"]
    assert said(three_waves.validate(in_wave("e", 5))) == ""


def test_tracked_objects_are_one_application_across_namespaces_and_apart_from_their_neighbours(three_waves):
    def tracked(namespace, wave):
        mark = {TRACKING_ID: f"shop:/ConfigMap:{namespace}/w{wave}"}
        return body(f"ConfigMap/{namespace}/w{wave}", wave=wave, annotations=mark)

    allowed = [
        three_waves.validate(tracked(*at))["allowed"] for at in (("shop", 7), ("a", 8), ("b", 9), ("c", 10))
    ]

    assert allowed == [True, True, True, False]


def test_an_injected_wave_is_not_counted_but_a_forged_marker_hides_nothing():
    defaults = [{"kind": "Secret", "wave": -5}]
    webhook = Webhook(policy(rules={"wave-count": {"max": 1}, "wave-range": {}}, defaultWaves=defaults))
    webhook.validate(in_wave("a", 1))

    assert webhook.validate(body("Secret/shop/a", wave=-5, annotations={DEFAULTED_WAVE: "-5"}))["allowed"]
    assert not webhook.validate(body("Secret/shop/b", wave=5000, annotations={DEFAULTED_WAVE: "5000"}))[
        "allowed"
    ]
    assert not webhook.validate(in_wave("c", -5, annotations={DEFAULTED_WAVE: "-5"}))["allowed"]


@pytest.mark.parametrize(("preset", "verdict"), [("baseline", "is flagged"), ("strict", "is denied")])
def test_dependencies_are_judged_against_what_was_admitted(preset, verdict):
    webhook = Webhook(policy(extends=preset))
    webhook.validate(in_wave("settings", 5))

    reader = body("Deployment/shop/web", wave=5, reads="settings")
    waiter = body("Deployment/shop/api", wave=5, needs="ConfigMap/settings")
    assert f"{verdict} by same-wave-reference" in said(webhook.validate(reader))
    assert "is denied by same-wave-dependency" in said(webhook.validate(waiter))


def test_the_memory_of_admitted_objects_is_bounded():
    index = Index(limit=2)
    webhook = Webhook(locator=Locator(Tracking(), Context(), index))
    for name in "abac":
        webhook.validate(in_wave(name, 1))

    assert [ref.name for ref in index] == ["a", "c"]


@pytest.mark.parametrize(
    ("new", "old", "asked"),
    [
        (in_wave("a", 1000, metadata={"deletionTimestamp": "2026-01-01T00:00:00Z"}), None, {}),
        (in_wave("a", 1000), None, {"subResource": "status"}),
        (in_wave("a", 1000), None, {"operation": "CONNECT"}),
        (in_wave("a", 1000), in_wave("a", 1000, metadata={"finalizers": ["hook"]}), {}),
        (in_wave("a", 1000, status={"x": 1}, operation={}), in_wave("a", 1000), {}),
        (body("ReplicaSet/shop/web-1", wave=1000, annotations=WEBS_ID, metadata=OWNER), None, {}),
        (body("Pod/shop/web-1", wave=1000, metadata=OWNER), None, {"userInfo": CONTROLLER}),
        (body("PersistentVolumeClaim/shop/data-db-1", wave=1000), None, {"userInfo": CONTROLLER}),
        (body("Job/shop/plain", spec={"ttlSecondsAfterFinished": 1}), None, {}),
    ],
    ids=["terminating", "subresource", "connect", "finalizer", "status", "copy", "pod", "claim", "not ours"],
)
def test_some_writes_pass_in_silence_even_where_old_faults_are_denied(new, old, asked):
    response = Webhook(policy(extends="strict", existingFaults="Deny")).validate(new, old, **asked)

    assert response.keys() == {"uid", "allowed"}
    assert response["allowed"]


@pytest.mark.parametrize(
    ("new", "user"),
    [
        (in_wave("a", 1000, metadata=OWNER), {"username": "admin"}),
        (in_wave("a", 1000, metadata=OWNER), ARGOCD),
        (in_wave("a", 1000, annotations=WEBS_ID), {"username": "admin"}),
        (
            body("Application.argoproj.io/argocd/a", wave=1000, annotations=WEBS_ID, metadata=OWNER),
            CONTROLLER,
        ),
    ],
    ids=["an owner", "an owner from Argo CD", "a pasted id", "an ApplicationSet's child"],
)
def test_one_sign_of_a_controller_is_no_pass(new, user):
    assert not Webhook().validate(new, userInfo=user)["allowed"]


def test_an_old_fault_is_a_warning_until_it_gets_worse():
    webhook, old = Webhook(), in_wave("a", 1000)

    assert "fault is not new" in webhook.validate(in_wave("a", 1000, data={"a": "b"}), old)["warnings"][0]
    assert not webhook.validate(in_wave("a", 1001), old)["allowed"]


def test_a_dry_run_of_the_server_warns_and_annotates():
    response = Webhook(dry_run=True).validate(in_wave("a", 1000))

    assert response["allowed"]
    assert response["warnings"][0].startswith(
        "ConfigMap/a would be denied by wave-range (policy team): it is in"
    )
    assert response["auditAnnotations"] == {"would-deny": "team/wave-range"}


def test_the_audit_action_is_recorded_and_not_told():
    webhook = Webhook(policy(rules={"wave-range": "Audit"}))

    response = webhook.validate(in_wave("a", 1000))

    assert said(response) == ""
    assert response["auditAnnotations"] == {"audited": "team/wave-range"}
    assert len(webhook.decisions) == 1


def test_warnings_fit_what_the_api_server_passes_on():
    needs = ",".join(f"bad\n{index}" for index in range(100))

    warnings = Webhook().validate(body("ConfigMap/shop/a\nb", needs=needs))["warnings"]

    assert sum(map(len, warnings)) <= 4096
    assert all(warning.isprintable() for warning in warnings)
    assert warnings[-1] == f"wavegate has {101 - len(warnings)} more warnings."


def test_a_plan_that_cannot_be_confirmed_in_time_denies_nothing_while_object_rules_still_do():
    class Silent(Locator):
        async def confirm(self, *_):
            await asyncio.Event().wait()

    webhook = Webhook(locator=Silent(Tracking(), Context()))
    webhook.validate(in_wave("a", 1))

    def allowed(new):
        return ask(webhook.reviewer.validate, review(new), seconds=0.01)["allowed"]

    assert allowed(in_wave("b", 1, needs="ConfigMap/a"))
    assert not allowed(in_wave("c", 1000))


def test_an_invalid_policy_is_refused_but_a_stored_one_can_still_be_paused():
    bad = policy_body(rules={"wave-cont": {}})
    paused = policy_body(annotations={PAUSED_UNTIL: "2030-01-01T00:00:00Z"}, rules={"wave-cont": {}})
    garbled = policy_body(annotations={PAUSED_UNTIL: "tomorrow"}, rules={"wave-cont": {}})

    assert "spec.rules.wave-cont: unknown rule; did you mean wave-count?" in said(Webhook().validate(bad))
    assert Webhook().validate(paused, bad)["allowed"]
    assert "should be a time" in said(Webhook().validate(garbled, bad))
