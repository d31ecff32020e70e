"""What an application was before a sync, for telling its old faults from its new ones."""

from contextlib import suppress

import msgspec

from wavegate.argocd.client import ArgoError
from wavegate.model.application import sources_of
from wavegate.model.resource import Resource
from wavegate.model.schedule import Phase
from wavegate.sources.application import Application, Listed, SyncResult, Target
from wavegate.sources.deployed import Deployed


async def previous_resources(deployed: Deployed, stored: Application) -> list[Resource]:
    """The manifests of the last successful sync, or the nearest thing to them. Raises ArgoError."""
    result = stored.status.whole_result()
    # With `revisionHistoryLimit: 0` there is never a history.
    last = stored.status.history[-1] if stored.status.history else result
    if last is None:
        # It may be taking over objects that are already there.
        with suppress(ArgoError):
            return await deployed.live(stored)
        return []

    rendered: list[Resource] = []
    # A force-push may have taken the commit away, and new parameters may not suit it.
    with suppress(ArgoError):
        rendered = await deployed.manifests(stored, last.all_revisions())
        if last.target() == Target.of(last.all_revisions(), sources_of(stored.spec)):
            return rendered

    # The API renders with today's parameters, so a fault that they bring would pass for an old one. The
    # rendering is trusted only for hooks that leave no live object to look at.
    live = await deployed.live(stored)
    present = {resource.ref for resource in live}
    ran = _applied_in(result) if result and result.target() == last.target() else None
    return live + [item for item in rendered if item.ref not in present and _left_no_trace(item, ran)]


def _applied_in(result: SyncResult) -> list[Listed] | None:
    try:
        return msgspec.json.decode(result.resources, type=list[Listed] | None)
    except msgspec.DecodeError:
        return None


def _left_no_trace(resource: Resource, ran: list[Listed] | None) -> bool:
    """Whether it is a hook that ran and was deleted, or one that no successful sync applies.

    `ran` is None once a later operation has taken the place of that sync's result.
    """
    ref, schedule = resource.ref, resource.schedule
    if not schedule.hook or ran is None:
        return schedule.hook or schedule.skipped
    has_run = any(
        item.kind == ref.kind
        and (item.name.startswith(ref.name) if resource.has_generated_name else item.name == ref.name)
        for item in ran
    )
    return has_run == (schedule.step is not None and schedule.step.phase <= Phase.PostSync)
