"""What an application was before a sync, for telling its old faults from its new ones."""

from contextlib import suppress

import msgspec

from wavegate.argocd.client import ArgoError
from wavegate.model.application import sources_of
from wavegate.model.resource import Resource
from wavegate.model.schedule import Phase
from wavegate.sources.application import Application, Listed, Target
from wavegate.sources.deployed import Deployed


async def previous_resources(deployed: Deployed, stored: Application) -> list[Resource]:
    """The manifests of the last successful sync, or the nearest thing to them. Raises ArgoError."""
    status = stored.status
    if not status.history:
        # It may be taking over objects that are already there.
        adopts = any(item.status == "Synced" for item in status.resources or ())
        return await deployed.live(stored) if adopts else []

    last = status.history[-1]
    rendered: list[Resource] = []
    # A force-push may have taken the commit away, and new parameters may not suit it.
    with suppress(ArgoError):
        rendered = await deployed.manifests(stored, last.all_revisions())
        if last.target() == Target.of(last.all_revisions(), sources_of(stored.spec)):
            return rendered

    # The API renders with today's parameters, so a fault that they bring would pass for an old one. The
    # rendering is trusted only for hooks that leave no live object to look at.
    live = await deployed.live(stored)
    present, ran = {resource.ref for resource in live}, _last_applied(stored)
    return live + [item for item in rendered if item.ref not in present and _left_no_trace(item, ran)]


def _last_applied(stored: Application) -> list[Listed]:
    state = stored.status.operation_state
    if state is None or state.sync_result is None:
        return []
    try:
        return msgspec.json.decode(state.sync_result.resources, type=list[Listed] | None) or []
    except msgspec.DecodeError:
        return []


def _left_no_trace(resource: Resource, ran: list[Listed]) -> bool:
    """Whether it is a hook that ran and was deleted, or an object that no successful sync applies."""
    ref, schedule = resource.ref, resource.schedule
    has_run = any(
        item.kind == ref.kind
        and (item.name.startswith(ref.name) if resource.has_generated_name else item.name == ref.name)
        for item in ran
    )
    if schedule.step is None or schedule.step.phase > Phase.PostSync:
        return not has_run
    return schedule.hook and (has_run or not ran)
