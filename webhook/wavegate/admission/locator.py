"""Which application an object belongs to, and the best plan there is for it."""

from typing import NamedTuple

from wavegate.model.plan import NO_PLAN, Plan
from wavegate.model.resource import Resource
from wavegate.model.tracking import Group, Tracking
from wavegate.policy.context import Context
from wavegate.sources.application import Application
from wavegate.sources.application_state import ApplicationState
from wavegate.sources.index import Index

ADMITTED_LIMIT = 50_000
"""How many objects a server with no cluster remembers."""


class Placement(NamedTuple):
    context: Context
    plan: Plan = NO_PLAN
    application: ApplicationState | None = None
    group: Group | None = None
    skipped: str = ""
    """Why the rules that need a plan cannot run, though there should be one."""
    fresh: Application | None = None
    """The Application itself, if it has just been read."""

    def without_plan(self, reason: str) -> "Placement":
        return self._replace(plan=NO_PLAN, skipped=reason)


class Locator:
    """With no cluster, plans come from the objects that this process has admitted."""

    def __init__(self, tracking: Tracking, here: Context, index: Index | None = None) -> None:
        self.tracking = tracking
        self.here = here
        self.index = Index(ADMITTED_LIMIT) if index is None else index

    def locate(self, resource: Resource, mark: str) -> Placement:
        """From memory, at once."""
        context = self.here.within(mark.replace("_", "/")) if mark else self.here
        group = self.tracking.group(resource, mark)
        return Placement(context, self.index.plan(group), group=group) if group else Placement(context)

    async def catch_up(self, placement: Placement, resource: Resource, mark: str) -> Placement:
        """Wait a moment for a plan that lags its sync."""
        return placement

    async def confirm(self, placement: Placement, resource: Resource, mark: str) -> Placement:
        """From a fresh read, before anything is denied."""
        return placement

    def admitted(self, resource: Resource, placement: Placement) -> None:
        self.index.put(resource, placement.group)

    def deleted(self, resource: Resource) -> None:
        self.index.drop(resource.ref)
