"""Writes that pass without being judged. The chart's matchConditions keep most of them from reaching us."""

import re
from collections.abc import Mapping

from wavegate.admission.wire import Request
from wavegate.model.application import SPEC_PATHS
from wavegate.model.json_body import JsonBody
from wavegate.model.resource import Resource
from wavegate.model.tracking import has_controller, has_copied_id

_NOT_CONTENT = frozenset({"metadata", "status", "operation"})
# Argo CD keeps these on Applications as notes to itself.
_BOOKKEEPING = (
    "argocd.argoproj.io/refresh",
    "argocd.argoproj.io/hydrate",
    "notified.notifications.argoproj.io",
)
_CONTROL_PLANE = re.compile(r"system:(kube-controller-manager|serviceaccount:kube-system:[a-z-]+-controller)")


def is_argocd(user: str) -> bool:
    """It is `argocd-application-controller`, perhaps with a prefix, or from afar `argocd-manager`."""
    return "argocd" in user


def is_controllers_copy(resource: Resource, user: str) -> bool:
    """Whether a controller made it, and copied its owner's annotations. No one sign is enough.

    An ApplicationSet's Applications have an owner and a controller, and are judged all the same.
    """
    if resource.group_kind in SPEC_PATHS:
        return False
    owned, copied = has_controller(resource), has_copied_id(resource)
    if not (owned or copied):
        # A StatefulSet's claims have neither sign, but Kubernetes' own controllers author nothing.
        return _CONTROL_PLANE.fullmatch(user) is not None and not is_argocd(user)
    return (owned and copied) or (user.startswith("system:") and not is_argocd(user))


def is_housekeeping(request: Request, resource: Resource) -> bool:
    """Whether an update changes only finalizers, status or the like."""
    new, old = request.object, request.old_object
    if new is None or old is None or any(new.get(key) != old.get(key) for key in {*new, *old} - _NOT_CONTENT):
        return False
    before = Resource(JsonBody(old))
    return before.labels == resource.labels and _authored(before.annotations) == _authored(
        resource.annotations
    )


def _authored(annotations: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in annotations.items() if not key.startswith(_BOOKKEEPING)}
