"""Plans in a cluster: from the object's Application, else from the live index."""

import asyncio
import logging
import time
from collections.abc import Iterable
from dataclasses import replace

from wavegate.admission.locator import Locator, Placement
from wavegate.kube.client import ApiError, Cluster
from wavegate.kube.watch import Watch
from wavegate.model.plan import NO_PLAN
from wavegate.model.resource import Resource
from wavegate.model.tracking import Group, Tracking, is_terminating
from wavegate.policy.context import Context
from wavegate.policy.store import PolicyStore
from wavegate.sources.application_state import ApplicationState
from wavegate.sources.applications import Applications
from wavegate.sources.index import Index
from wavegate.sources.live_index import LiveIndex
from wavegate.sources.namespaces import Namespaces

log = logging.getLogger(__name__)

LAGGING = "lagging"
UNREACHABLE = "unreachable"

# Under auto-sync the status follows within milliseconds. For an unrefreshed manual sync it never does.
_PATIENCE = 1.5
_POLL = 0.02


class ClusterLocator(Locator):
    def __init__(
        self, cluster: Cluster, tracking: Tracking, here: Context, policies: PolicyStore, kinds: Iterable[str]
    ) -> None:
        self.namespaces = Namespaces(cluster)
        super().__init__(tracking, replace(here, namespace_labels=self.namespaces.labels), Index())
        self.applications = Applications(cluster, self.here)
        self._live = LiveIndex(cluster, kinds, self.index, self._classify)
        self._policies = policies

    @property
    def watches(self) -> list[Watch]:
        return [self.applications.watch, self.namespaces.watch, *self._live.watches]

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for watch in (self.applications.watch, self.namespaces.watch):
                tasks.create_task(watch.run())
            # The index leaves out what Applications list, so it waits to know them.
            await self.applications.watch.tried.wait()
            for watch in self._live.watches:
                tasks.create_task(watch.run())

    def locate(self, resource: Resource, mark: str) -> Placement:
        return self._place(resource, mark, self.applications.find(resource, mark))

    def _place(self, resource: Resource, mark: str, state: ApplicationState | None) -> Placement:
        if state and state.holds(resource):
            return Placement(
                state.context, state.plan or NO_PLAN, state, skipped="" if state.plan else LAGGING
            )
        if state:
            # The Application does not own it, so it gets neither its plan nor its exemptions.
            return super().locate(resource, "")
        placement = super().locate(resource, mark)
        return (
            placement.without_plan(UNREACHABLE) if mark and not self.applications.watch.current else placement
        )

    async def catch_up(self, placement: Placement, resource: Resource, mark: str) -> Placement:
        while placement.skipped == LAGGING and placement.application:
            running = placement.application.running
            if running is None or time.monotonic() - running.since > _PATIENCE:
                break
            await asyncio.sleep(_POLL)
            placement = self.locate(resource, mark)
        return placement

    async def confirm(self, placement: Placement, resource: Resource, mark: str) -> Placement:
        try:
            await self._learn_namespace(resource)
            if state := self.applications.find(resource, mark):
                state, fresh = await self.applications.read(state) or (None, None)
                placement = self._place(resource, mark, state)._replace(fresh=fresh)
            if placement.group and placement.plan is not NO_PLAN:
                namespaces = [resource.ref.namespace, *(ref.namespace for ref in placement.plan.slots)]
                return placement._replace(plan=await self._live.read(placement.group, namespaces))
        except ApiError as error:
            log.warning("a plan cannot be confirmed", extra={"error": str(error)})
            return placement.without_plan(UNREACHABLE)
        return placement

    async def _learn_namespace(self, resource: Resource) -> None:
        try:
            await self.namespaces.learn(resource.ref.namespace)
        except ApiError as error:
            if error.status not in (403, 404):
                raise

    def admitted(self, resource: Resource, placement: Placement) -> None:
        """A review shows an attempt. The watches show what was stored."""

    def deleted(self, resource: Resource) -> None:
        """As for `admitted`."""

    def _classify(self, resource: Resource) -> tuple[Resource, Group | None]:
        mark = self.tracking.mark(resource)
        if is_terminating(resource) or self.tracking.is_derived(resource, mark):
            return resource, None
        if state := self.applications.find(resource, mark):
            if state.holds(resource):
                return resource, None
            mark = ""
        resource = self._policies.current.without_default_wave(resource, self.here)
        return resource, self.tracking.group(resource, mark)
