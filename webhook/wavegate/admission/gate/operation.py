"""Which writes start a sync, and whether Argo CD's API can show exactly what that sync will apply."""

import re
from collections.abc import Sequence
from enum import StrEnum

from wavegate.admission.wire import Request
from wavegate.model.application import sources_of
from wavegate.model.fields import as_text
from wavegate.model.json_body import JsonBody
from wavegate.model.resource import Resource
from wavegate.sources.application import Application, Sync, Target

_COMMIT = re.compile(r"[0-9a-f]{40}|(sha256:)?[0-9a-f]{64}")
_CHART_VERSION = re.compile(r"v?\d+\.\d+\.\d+([-+][\w.+-]+)?")


class Hole(StrEnum):
    """A sync that cannot be judged. The values label a metric."""

    NEW_APPLICATION = "new-application"
    SPEC_CHANGED = "spec-changed"
    OTHER_SOURCE = "other-source"
    HYDRATOR = "hydrator"
    UNRESOLVED_REVISION = "unresolved-revision"


EXPLANATIONS = {
    Hole.NEW_APPLICATION: "Argo CD cannot render an Application that is not stored yet",
    Hole.SPEC_CHANGED: "the same write changes its spec, and Argo CD renders the stored one",
    Hole.OTHER_SOURCE: "the operation brings other sources than the spec's, and Argo CD renders the spec's",
    Hole.HYDRATOR: "under sourceHydrator Argo CD renders the dry source, not the hydrated one",
    Hole.UNRESOLVED_REVISION: "the operation names no commit, and this Argo CD may render an older one",
}


def starts_sync(request: Request) -> bool:
    """Retries, status writes and terminating all leave `operation` in place, and so are not gated."""
    if request.kind.kind != "Application" or request.kind.group != "argoproj.io" or not request.writes_object:
        return False
    new, old = JsonBody(request.object or {}), JsonBody(request.old_object or {})
    return bool(new.get("operation")) and not old.get("operation")


def target_of(application: Application, sync: Sync) -> Target:
    return Target.of(sync.all_revisions(), application.sources_to_sync(sync))


def has_synced_before(application: Application, sync: Sync) -> bool:
    """A rollback, a self-heal, or the same sync again."""
    target = target_of(application, sync)
    return not sync.manifests and any(entry.target() == target for entry in application.status.history or ())


def hole_in(application: Application, sync: Sync, stored: Application | None) -> Hole | None:
    if sync.manifests:
        return None
    if stored is None:
        return Hole.NEW_APPLICATION
    if application.spec.get("sourceHydrator"):
        return Hole.HYDRATOR
    rendered = Target.of((), sources_of(stored.spec))
    changed = Target.of((), sources_of(application.spec)) != rendered
    if changed or application.spec.get("destination") != stored.spec.get("destination"):
        return Hole.SPEC_CHANGED
    return Hole.OTHER_SOURCE if Target.of((), application.sources_to_sync(sync)) != rendered else None


def revisions_of(application: Application, sync: Sync) -> list[str]:
    """One for each source. Where the operation names none, Argo CD takes the source's own."""
    given = sync.all_revisions()
    return [
        (given[index] if index < len(given) else "") or as_text(source.get("targetRevision")) or "HEAD"
        for index, source in enumerate(application.sources_to_sync(sync))
    ]


def are_exact(application: Application, sync: Sync) -> bool:
    """Whether each revision means one thing only, unlike a branch or a range of versions."""
    return all(
        (_CHART_VERSION if source.get("chart") else _COMMIT).fullmatch(revision)
        for source, revision in zip(
            application.sources_to_sync(sync), revisions_of(application, sync), strict=True
        )
    )


def selected(resources: Sequence[Resource], sync: Sync) -> Sequence[Resource]:
    """What the sync applies: a selective one, or one with the `apply` strategy, leaves objects out."""
    if not sync.runs_hooks:
        resources = [resource for resource in resources if not resource.schedule.hook]
    if not sync.resources:
        return resources
    wanted = {(item.group, item.kind, item.name, item.namespace) for item in sync.resources}
    return [
        resource
        for resource in resources
        if any((*_identity(resource), namespace) in wanted for namespace in ("", resource.ref.namespace))
    ]


def _identity(resource: Resource) -> tuple[str, str, str]:
    return resource.ref.group, resource.ref.kind, resource.ref.name
