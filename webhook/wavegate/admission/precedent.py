"""The faults that a write does not introduce, and so is not denied for."""

from collections.abc import Sequence
from typing import NamedTuple

from wavegate.admission.locator import Placement
from wavegate.engine import Case, Known, faults
from wavegate.model.annotations import HOOK
from wavegate.model.finding import Key
from wavegate.model.kinds import JOB
from wavegate.model.plan import NO_PLAN, Plan
from wavegate.model.resource import Resource
from wavegate.model.schedule import SKIP
from wavegate.model.sync_options import FORCE, REPLACE, options_of
from wavegate.policy.context import Context
from wavegate.policy.policy import PolicySet
from wavegate.sources.application_state import ApplicationState


class Write(NamedTuple):
    resource: Resource
    old: Resource | None
    by_argocd: bool
    gated: bool
    """The sync gate has passed the operation that it is part of."""


def known_faults(policies: PolicySet, write: Write, placement: Placement) -> Known:
    """The first case that fits decides."""
    resource, old = write.resource, write.old
    context, state, now = placement.context, placement.application, placement.plan
    # A server that started after the last sync cannot tell what that had, and gives the benefit of the doubt.
    settled = state.settled if state and now is not NO_PLAN else None
    before = settled or now

    # Nothing is new in what was judged as a whole, is being put back, or cannot be refused without loss.
    if write.gated or (state and (_puts_back(write, state) or _has_lost_its_predecessor(write, state))):
        return faults(policies, Case([resource], now, context))

    # An update. Outside a sync, an object that stays in its step is not to blame for a pending commit.
    if old is not None:
        syncing = write.by_argocd and state is not None and state.running is not None
        moves = old.schedule.step != resource.schedule.step
        return faults(policies, Case([old], before if syncing or moves else now, context))

    # A create of something that the last sync had, in the same step.
    if settled and (slot := settled.slots.get(resource.ref)) and slot.schedule.step == resource.schedule.step:
        return faults(policies, Case([resource], settled, context))

    # A new object. All that predates it is its application without it.
    known = _faults_without(policies, resource, before, context)
    return known | late_but_deployed(policies, [resource], settled, context) if settled else known


def late_but_deployed(
    policies: PolicySet, resources: Sequence[Resource], synced: Plan, context: Context
) -> dict[Key, int]:
    """Hooks that need what an earlier sync deployed. They run, even if this one is to change that object."""
    hooks = [resource for resource in resources if resource.schedule.hook]
    found = faults(policies, Case(hooks, synced, context))
    return {key: value for key, value in found.items() if key.rule == "dependency-order"}


def _puts_back(write: Write, state: ApplicationState) -> bool:
    """A rollback or a self-heal. An update outside a sync is somebody's own edit."""
    return state.applying in state.history and (write.old is None or state.running is not None)


def _has_lost_its_predecessor(write: Write, state: ApplicationState) -> bool:
    """Whether Argo CD has just deleted the last copy, so that a denial would leave none."""
    resource = write.resource
    if write.old is not None or not (state.has_synced or state.deleting):
        return False
    if resource.group_kind in (JOB, "Pod") and not state.deleting:
        return False  # Nothing needs the last sync's Job.
    replaced = {FORCE, REPLACE} <= {*options_of(resource), *state.listed.options}
    return resource.schedule.hook or (replaced and (not state.settled or resource.ref in state.settled.slots))


def _faults_without(policies: PolicySet, resource: Resource, plan: Plan, context: Context) -> dict[Key, int]:
    """The faults of the application as a whole, if `resource` were never applied."""
    found = faults(policies, Case([resource.with_annotations({HOOK: SKIP})], plan, context))
    return {key: value for key, value in found.items() if key.subject is None}
