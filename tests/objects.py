"""Objects in a line each, and judging them in the test's own process."""

from wavegate.engine import Case, evaluate
from wavegate.model.annotations import DEPENDS_ON, HOOK, HOOK_DELETE_POLICY, SYNC_OPTIONS, SYNC_WAVE
from wavegate.model.kinds import POD_TEMPLATES
from wavegate.model.resource import Resource
from wavegate.policy.compiler import compile_policy
from wavegate.policy.policy import PolicySet

_GROUPS = {kind.partition(".")[0]: kind for kind in POD_TEMPLATES}
_ANNOTATIONS = {
    "wave": SYNC_WAVE,
    "hook": HOOK,
    "delete": HOOK_DELETE_POLICY,
    "needs": DEPENDS_ON,
    "options": SYNC_OPTIONS,
}


def body(identity, **fields):
    """`identity` is Kind[.group]/[namespace/]name. A workload's group may be left out.

    `wave`, `hook`, `delete`, `needs` and `options` become annotations. `pod` is a workload's Pod spec,
    `reads` and `mounts` add a ConfigMap and a claim to it, and `template` is its Pods' metadata.
    """
    kind, *namespace, name = identity.split("/")
    group_kind = _GROUPS.get(kind, kind)
    kind, _, group = group_kind.partition(".")
    annotations = {key: str(fields.pop(word)) for word, key in _ANNOTATIONS.items() if word in fields}
    metadata = {
        "name": name,
        "namespace": "".join(namespace),
        "labels": fields.pop("labels", None),
        "annotations": annotations | fields.pop("annotations", {}),
    }
    metadata = {key: value for key, value in metadata.items() if value} | fields.pop("metadata", {})
    pod, template = dict(fields.pop("pod", {})), fields.pop("template", None)
    if reads := fields.pop("reads", None):
        pod["containers"] = [{"envFrom": [{"configMapRef": {"name": reads}}]}]
    if mounts := fields.pop("mounts", None):
        pod["volumes"] = [{"persistentVolumeClaim": {"claimName": mounts}}]
    whole = {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": metadata, **fields}
    if group_kind in POD_TEMPLATES:
        node = whole
        for key in POD_TEMPLATES[group_kind]:
            node = node.setdefault(key, {})
        node |= {"spec": pod} | ({"metadata": template} if template else {})
    return whole


def resource(identity, **fields):
    return Resource(body(identity, **fields))


def policy_body(name="team", annotations=None, **spec):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": "wavegate.io/v1alpha1", "kind": "WavePolicy", "metadata": metadata, "spec": spec}


def policy(name="team", annotations=None, **spec):
    return compile_policy(policy_body(name, annotations, **spec))


def judge(resources, *policies, context=None, known=dict, **case):
    return evaluate(PolicySet(policies), Case.of(resources, context, **case), known)
