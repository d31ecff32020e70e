"""The waves to write, each with its reason."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wavegate.fix.change import Assign
from wavegate.fix.demands import Demand, Demands
from wavegate.fix.numbering import Edge, ImpossibleError, Item, Problem, solve
from wavegate.model.annotations import SYNC_WAVE
from wavegate.model.resource import Resource


def renumbered(demands: Demands, *, compact: bool) -> Iterator[tuple[Resource, Assign]]:
    wanted = list(demands.of_dependencies())
    problem, waves = _solved(demands, wanted, compact)
    if claims := list(demands.of_claims(waves)):
        problem, waves = _solved(demands, [*wanted, *claims], compact)
    yield from _assignments(demands.resources, problem, waves)

    idle = Problem(list(demands.idle.values()), [])
    yield from _assignments(list(demands.idle), idle, solve(idle))


def _assignments(
    resources: Sequence[Resource], problem: Problem, waves: Sequence[int]
) -> Iterator[tuple[Resource, Assign]]:
    edges: dict[int, list[Edge]] = defaultdict(list)
    for edge in problem.edges:
        edges[edge.first].append(edge)
        edges[edge.then].append(edge)
    for index, (resource, item) in enumerate(zip(resources, problem.items, strict=True)):
        if item.rewritten or waves[index] != item.wave:
            yield resource, Assign(SYNC_WAVE, str(waves[index]), _reason(index, item, edges[index], waves))


def _solved(demands: Demands, wanted: Sequence[Demand], compact: bool) -> tuple[Problem, list[int]]:
    """Meet every demand; else the required ones without undoing any other; else just those."""
    items, most = demands.items, demands.most_waves
    present = [item.wave for item in items]
    required = [edge for edge, is_required in wanted if is_required]
    others = [edge for edge, is_required in wanted if not is_required]
    for extra in filter(None, (others, [edge for edge in others if edge.holds(present)])):
        problem = Problem(items, [*required, *extra], most)
        try:
            return problem, solve(problem, compact=compact)
        except ImpossibleError:
            continue
    problem = Problem(items, required, most)
    return problem, solve(problem, compact=compact)


def _reason(index: int, item: Item, edges: Sequence[Edge], waves: Sequence[int]) -> str:
    """What would be wrong if this item alone had stayed."""
    if not item.limits.admit(item.wave):
        return f"the policy asks for {item.limits}"
    if waves[index] == item.wave:
        return "the policy's default" if item.at_default else "the policy requires a wave"
    stayed = [*waves[:index], item.wave, *waves[index + 1 :]]
    return next((edge.why for edge in edges if not edge.holds(stayed)), "to use fewer waves")
