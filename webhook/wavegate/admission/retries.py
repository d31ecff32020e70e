"""A retry of a sync that we denied is denied again: let through, it would hang for good.

This matters only to a server that never saw the sync's own plan, because it started after a newer commit had
reached the Application's status. All it has is the denial that Argo CD recorded.
"""

from wavegate.admission.locator import Placement
from wavegate.model.finding import Action, Finding, Key, Violation
from wavegate.model.resource import Resource
from wavegate.policy.policy import PolicySet
from wavegate.rules.rule import Needs


def repeated_denial(policies: PolicySet, resource: Resource, placement: Placement) -> Finding | None:
    state, context = placement.application, placement.context
    if state is None or state.running is None or state.plan is not None:
        return None
    rule = state.running.denied.get(str(resource.ref), "")
    for policy in policies if rule else ():
        active = policy.ruleset(resource, context, set()).rules.get(rule)
        if (
            active
            and active.action is Action.DENY
            and active.rule.needs is Needs.ORDER
            and not policy.audits()
            and policy.covers(resource, context, set())
            and not policy.exemption(rule, resource, context, set())
        ):
            violation = Violation(
                "was denied earlier in this sync, of which this is a retry.", "sync a newer commit."
            )
            key = Key(rule, resource.ref, None, "retry")
            return Finding(key, violation, resource, context.application, policy.name, Action.DENY)
    return None
