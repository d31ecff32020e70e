"""An application's sync, step by step, as `plan` and the HTML report draw it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from wavegate.engine import Case
from wavegate.model import order
from wavegate.model.dependencies.catalog import BUILT_IN
from wavegate.model.dependencies.claims import is_awaited_unmounted, mounts
from wavegate.model.dependencies.graph import Graph
from wavegate.model.dependencies.link import Link
from wavegate.model.kinds import CLAIM
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.schedule import Phase, Step
from wavegate.policy.policy import PolicySet
from wavegate.policy.ruleset import Ruleset
from wavegate.rules.claim_before_consumer import RULE as CLAIM_RULE

BindsLate = Callable[[Resource], bool | None]
"""Whether a claim binds only once it is mounted. None if its StorageClass is unknown."""


class Need(NamedTuple):
    provider: Ref
    description: str
    declared: bool
    fault: str
    """What is wrong with the provider's place in the order. Empty if nothing is."""

    @classmethod
    def of(cls, link: Link) -> Self:
        step = link.slot.schedule.step
        if step is None:
            fault = "never applied"
        else:
            fault = (
                "" if link.met else f"applied later, in {step}" if link.late else "applied in the same step"
            )
        return cls(link.provider, str(link), link.declared, fault)

    def __str__(self) -> str:
        need = f"{'depends on' if self.declared else 'needs'} {self.description}"
        return f"{need} ({self.fault})" if self.fault else need


class Stall(NamedTuple):
    reason: str
    certain: bool = True


class Item(NamedTuple):
    """One apply."""

    ref: Ref
    step: Step
    hook: bool
    needs: list[Need]
    stall: Stall | None
    moved_from: Step | None
    moved_for: Ref | None


@dataclass(frozen=True, slots=True)
class Outline:
    application: str
    steps: dict[Step, list[Item]]
    never_applied: list[tuple[Ref, str]]
    """Each with the reason."""

    @classmethod
    def of(cls, application: str, case: Case, policies: PolicySet) -> Self:
        """Policies do not change the order, but they can add dependencies and describe StorageClasses."""
        rulesets = _rulesets(case, policies)
        catalog = next((item.catalog for item in rulesets if item.catalog is not BUILT_IN), BUILT_IN)
        graph = Graph(case.plan, catalog)
        claims = [rule.settings for item in rulesets if (rule := item.rules.get(CLAIM_RULE.id))]

        def binds_late(claim: Resource) -> bool | None:
            answers = (settings.waits(claim, case.plan) for settings in claims or [CLAIM_RULE.settings()])
            return next((answer for answer in answers if answer is not None), None)

        steps = {
            step: [_item(task, graph, binds_late) for task in tasks]
            for step, tasks in order.steps(case.plan, case.context.destination).items()
        }
        never_applied = [
            (item.ref, "marked Skip" if item.schedule.skipped else "a hook of no phase that Argo CD runs")
            for item in graph.plan.resources
            if item.schedule.step is None
        ]
        return cls(application, steps, never_applied)

    def items(self) -> Iterator[Item]:
        for items in self.steps.values():
            yield from items

    @property
    def stall(self) -> Step | None:
        """The step that the sync would never get past."""
        return next((item.step for item in self.items() if item.stall and item.stall.certain), None)

    def first_applies(self) -> dict[Ref, Item]:
        """Where dependencies point: a hook of several phases is there from the first of them."""
        return {item.ref: item for item in reversed(list(self.items()))}


def _rulesets(case: Case, policies: PolicySet) -> list[Ruleset]:
    """What each policy holds for the first of the application's objects that it covers."""
    rulesets = []
    for policy in policies:
        covered = (item for item in case.resources if policy.covers(item, case.context, set()))
        if first := next(covered, None):
            rulesets.append(policy.ruleset(first, case.context, set()))
    return rulesets


def _item(task: order.Task, graph: Graph, binds_late: BindsLate) -> Item:
    resource = task.resource
    # Links describe an object's first apply. By a hook's later phases, the sync has got past them.
    links = graph.links(resource) if task.moved_for or task.step == resource.schedule.step else []
    return Item(
        resource.ref,
        task.step,
        resource.schedule.hook,
        [Need.of(link) for link in links],
        _stall(resource, links, graph, binds_late) if task.step.phase <= Phase.PostSync else None,
        resource.schedule.step if task.moved_for else None,
        task.moved_for,
    )


def _stall(resource: Resource, links: list[Link], graph: Graph, binds_late: BindsLate) -> Stall | None:
    """Argo CD knows nothing of declared dependencies, so only what the spec names can hold it up."""
    waiting = [link for link in links if link.blocks and not link.declared and not link.satisfied_by_cluster]
    if late := next((link for link in waiting if link.late), None):
        return Stall(f"waits for {late}, which comes later")
    if absent := next((link for link in waiting if link.slot.schedule.step is None), None):
        return Stall(f"waits for {absent}, which Argo CD never applies", certain=False)
    if resource.group_kind == CLAIM and not graph.plan.slots[resource.ref].exists:
        return _unbound(resource, graph, binds_late(resource))
    return None


def _unbound(claim: Resource, graph: Graph, binds_late: bool | None) -> Stall | None:
    if binds_late is False or not is_awaited_unmounted(claim, graph):
        return None
    reason = "stays Pending until a Pod mounts it"
    if binds_late:
        return Stall(reason)
    return Stall(f"{reason}, if its StorageClass binds on first use", False) if mounts(claim, graph) else None
