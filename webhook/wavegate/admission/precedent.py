"""The faults that a write does not introduce, and so is not denied for."""

from wavegate.admission.locator import Placement
from wavegate.engine import Case, Known, faults
from wavegate.model.annotations import HOOK
from wavegate.model.kinds import JOB
from wavegate.model.plan import NO_PLAN, Plan
from wavegate.model.resource import Resource
from wavegate.model.schedule import SKIP
from wavegate.policy.policy import PolicySet
from wavegate.sources.application_state import ApplicationState


def known_faults(
    policies: PolicySet,
    resource: Resource,
    old: Resource | None,
    placement: Placement,
    *,
    gated: bool = False,
) -> Known:
    """`gated` says that the sync gate has passed the operation that this write is part of."""
    context, state = placement.context, placement.application
    if old is not None:
        # An object that stays in its step is not to blame for what the others have done meanwhile.
        plan = placement.plan if old.schedule.step == resource.schedule.step else _plan_before(placement)
        return faults(policies, Case([old], plan, context))
    if gated or (state and _recreates(resource, state)):
        return faults(policies, Case([resource], placement.plan, context))
    # All that predates a new object is its application without it.
    absent = resource.with_annotations({HOOK: SKIP})
    before = faults(policies, Case([absent], _plan_before(placement), context))
    known = {key: value for key, value in before.items() if key.subject is None}
    if state and state.settled and placement.plan is not NO_PLAN:
        known |= _faults_when_settled(policies, Case([resource], state.settled, context))
    return known


def _faults_when_settled(policies: PolicySet, case: Case) -> Known:
    """What a created object's predecessor is likely to have had, in the plan that was last synced."""
    [resource] = case.resources
    if resource.schedule.hook:
        # What it needs was deployed before, so it runs, even if this commit is about to change that object.
        return {key: value for key, value in faults(policies, case).items() if key.rule == "dependency-order"}
    slot = case.plan.slots.get(resource.ref)
    return faults(policies, case) if slot and slot.schedule.step == resource.schedule.step else {}


def _plan_before(placement: Placement) -> Plan:
    state = placement.application
    if state is None or placement.plan is NO_PLAN:
        return placement.plan
    # A server that started after the last sync cannot tell what that had, and gives the benefit of the doubt.
    return state.settled or placement.plan


def _recreates(resource: Resource, state: ApplicationState) -> bool:
    """Whether Argo CD is putting back what it had: by self-heal, by a rollback, or as a hook."""
    if state.applying in state.history or state.deleting:
        return True
    # Argo CD has just deleted the hook's last copy, and workloads may need it. A Job is safe to refuse.
    return bool(state.history) and resource.schedule.hook and resource.group_kind not in (JOB, "Pod")
