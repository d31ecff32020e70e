"""Deciding every change to one application. Nothing here touches a file."""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from wavegate.engine import Case
from wavegate.fix.change import Change, changed
from wavegate.fix.demands import Demands
from wavegate.fix.numbering import ImpossibleError
from wavegate.fix.renumbering import renumbered
from wavegate.fix.spelling import Hazard, corrections, hazard_of
from wavegate.fix.standing import Standing
from wavegate.model.resource import Resource
from wavegate.policy.policy import PolicySet

_MOST_ROUNDS = 20


class Options(NamedTuple):
    policies: PolicySet
    compact: bool = False
    unsafe: bool = False


class Withheld(NamedTuple):
    """A correction that is the author's to make."""

    resource: Resource
    change: Change
    hazard: Hazard


@dataclass(slots=True)
class Repair:
    case: Case
    """The application once it is changed."""
    changes: dict[Resource, list[Change]] = field(default_factory=dict)
    """By the objects as they were."""
    withheld: list[Withheld] = field(default_factory=list)


def repair(case: Case, options: Options, held: Set[Resource] = frozenset(), *, whole: bool = True) -> Repair:
    """Change no object that is `held`. Raises `ImpossibleError`.

    One change can call for another: a corrected key declares a dependency, and a new last wave makes Argo CD
    wait for a claim. So this goes round until nothing is left, which also leaves nothing for a second run.
    """
    result = Repair(case)
    for _ in range(_MOST_ROUNDS):
        originals = dict(zip(result.case.resources, case.resources, strict=True))
        still = {resource for resource, original in originals.items() if original in held}
        standing = Standing(options.policies, result.case)
        changes, result.withheld = _corrected(standing, still, options.unsafe)
        if not changes:
            demands = Demands(standing, still, whole=whole)
            changes = {resource: [wave] for resource, wave in renumbered(demands, compact=options.compact)}
        if not changes:
            return result
        for resource, more in changes.items():
            result.changes.setdefault(originals[resource], []).extend(more)
        result.case = _with(changes, result.case)
    raise ImpossibleError("its waves do not settle: each numbering changes what its objects need")


def _corrected(
    standing: Standing, held: Set[Resource], unsafe: bool
) -> tuple[dict[Resource, list[Change]], list[Withheld]]:
    accepted: dict[Resource, list[Change]] = defaultdict(list)
    withheld = []
    for resource in standing.case.resources:
        corrected = resource
        for change in () if resource in held else corrections(resource, standing):
            hazard = hazard_of(change, corrected)
            if hazard is None or (unsafe and hazard.can_be_accepted):
                accepted[resource].append(change)
                corrected = changed(corrected, [change])
            else:
                withheld.append(Withheld(resource, change, hazard))
    return accepted, withheld


def _with(changes: Mapping[Resource, list[Change]], case: Case) -> Case:
    resources = [changed(resource, changes.get(resource, [])) for resource in case.resources]
    return Case.of(resources, case.context, options=case.plan.options)
