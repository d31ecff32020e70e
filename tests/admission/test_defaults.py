import base64
import json

import jsonpatch
import pytest

from tests.admission.in_process import Webhook
from tests.objects import body, policy
from wavegate.model.annotations import DEFAULTED_WAVE, HELM_HOOK, HELM_WEIGHT, HOOK, SYNC_WAVE


def patched(response, new):
    assert response["patchType"] == "JSONPatch"
    return jsonpatch.apply_patch(new, json.loads(base64.b64decode(response["patch"])))


@pytest.mark.parametrize(
    "metadata", [{}, {"annotations": None}, {"annotations": {}}, {"annotations": {"a": "b"}}]
)
def test_the_patch_applies_keeps_other_annotations_and_is_idempotent(metadata):
    webhook, new = Webhook(), body("Namespace/shop", metadata=metadata)

    result = patched(webhook.mutate(new), new)

    kept = metadata.get("annotations") or {}
    assert result["metadata"]["annotations"] == kept | {SYNC_WAVE: "-20", DEFAULTED_WAVE: "-20"}
    assert "patch" not in webhook.mutate(result)


@pytest.mark.parametrize("key", [SYNC_WAVE, HOOK, HELM_HOOK, HELM_WEIGHT])
def test_an_object_that_says_anything_about_its_order_is_left_alone(key):
    assert "patch" not in Webhook().mutate(body("Namespace/shop", annotations={key: "anything"}))


def test_updates_other_kinds_and_excluded_objects_are_left_alone():
    webhook = Webhook(policy(extends="baseline", exclude={"namespaces": ["lab-*"]}))

    assert "patch" not in webhook.mutate(body("Namespace/shop"), body("Namespace/shop"))
    assert "patch" not in webhook.mutate(body("Namespace.example.com/shop"))
    assert "patch" not in webhook.mutate(body("Namespace/lab-1"))


def test_a_policy_can_name_any_kind_and_an_enforcing_one_outranks_an_auditing_one():
    def giving(name, wave, mode):
        return policy(name, mode=mode, defaultWaves=[{"group": "batch", "kind": "Job", "wave": wave}])

    new = body("Job/shop/", metadata={"generateName": "a-"})
    response = Webhook(giving("a", 1, "Audit"), giving("b", 2, "Enforce")).mutate(new)

    assert patched(response, new)["metadata"]["annotations"][SYNC_WAVE] == "2"


def test_audit_mode_says_what_it_would_inject():
    response = Webhook(dry_run=True).mutate(body("Namespace/shop"))

    assert "patch" not in response
    assert response["warnings"] == ["Namespace/shop would be given the default wave -20 (policy team)."]
    assert response["auditAnnotations"] == {"would-default": "-20"}
