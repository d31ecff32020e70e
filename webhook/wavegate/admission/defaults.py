"""Default waves, injected into new objects as a JSON Patch."""

import logging
from typing import Any

import msgspec
from prometheus_client import Counter

from wavegate.admission import scope
from wavegate.admission.locator import Locator
from wavegate.admission.messages import one_line
from wavegate.admission.wire import Request, Response
from wavegate.model.annotations import DEFAULTED_WAVE, SYNC_WAVE
from wavegate.model.json_body import JsonBody
from wavegate.model.resource import Resource
from wavegate.policy.store import PolicyStore

log = logging.getLogger(__name__)

DEFAULT_WAVES = Counter(
    "wavegate_default_waves", "Default waves given, or only recorded.", ["policy", "result"]
)


class DefaultWaves:
    def __init__(self, policies: PolicyStore, locator: Locator) -> None:
        self._policies = policies
        self._locator = locator

    async def review(self, request: Request, deadline: float) -> Response:
        if request.operation != "CREATE" or not request.writes_object or request.object is None:
            return Response(request.uid, True)
        body = JsonBody(request.object)
        resource = Resource(body, namespace=request.namespace or "")
        context = self._locator.locate(resource, self._locator.tracking.mark(resource)).context
        default = self._policies.current.default_wave(resource, context)
        if default is None or scope.is_controllers_copy(resource, request.user_info.username):
            return Response(request.uid, True)

        policy, wave = default
        audits = policy.audits()
        DEFAULT_WAVES.labels(policy.name, "would-inject" if audits else "injected").inc()
        details = {
            "policy": policy.name,
            "kind": resource.group_kind,
            "object": resource.ref.name,
            "wave": wave,
        }
        log.info("would be given a default wave" if audits else "given a default wave", extra=details)
        if audits:
            warning = one_line(
                f"{resource.ref} would be given the default wave {wave} (policy {policy.name})."
            )
            return Response(
                request.uid, True, warnings=[warning], audit_annotations={"would-default": str(wave)}
            )
        patch = _annotate(body.get("metadata"), {SYNC_WAVE: str(wave), DEFAULTED_WAVE: str(wave)})
        return Response(
            request.uid,
            True,
            patch=msgspec.json.encode(patch),
            patch_type="JSONPatch",
            audit_annotations={"defaulted": str(wave)},
        )


def _annotate(metadata: object, annotations: dict[str, str]) -> list[dict[str, Any]]:
    """A patch that does not apply fails the write whatever the failure policy, so it assumes no parent."""
    if not isinstance(metadata, dict):
        return [{"op": "add", "path": "/metadata", "value": {"annotations": annotations}}]
    if not isinstance(metadata.get("annotations"), dict):
        return [{"op": "add", "path": "/metadata/annotations", "value": annotations}]
    return [
        {"op": "add", "path": f"/metadata/annotations/{key.replace('/', '~1')}", "value": value}
        for key, value in annotations.items()
    ]
