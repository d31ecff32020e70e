"""Which waves to use, or why none will do."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

import networkx

from wavegate.fix.numbering.cheapest import cheapest
from wavegate.fix.numbering.ladder import Ladder
from wavegate.fix.numbering.problem import Gap, ImpossibleError, Problem

_SHOWN = 12


def solve(problem: Problem, *, compact: bool = False) -> list[int]:
    """A wave for each item, or an `ImpossibleError`.

    The number of moves is the least possible, unless waves must be merged to meet the count. Then the
    fullest waves are kept, which is not always the best choice. `compact` lowers the count to the least
    possible, plus the default waves in use.
    """
    waves = [item.wave for item in problem.items]
    if not waves or (problem.accepts(waves) and not compact):
        return waves
    _refuse_cycle(problem)
    ladder = Ladder.full(problem)
    _refuse_tight_limits(ladder)
    selection = _Selection(ladder)
    most = problem.most_waves or len(waves)
    if len(fewest := selection.smallest(set(), most)) > most:
        raise ImpossibleError(
            f"its dependencies and bands need {len(fewest)} waves, and the policy allows {most}"
            + _longest_chain(problem)
        )

    waves = cheapest(ladder)
    defaults = sorted({item.wave for item in problem.items if item.at_default} & set(waves))
    if compact:
        most = min(most, len(selection.smallest(set())) + len(defaults))
    if len(set(waves)) <= most:
        return waves
    favourites = _by_worth(problem, waves)
    return cheapest(
        Ladder(problem, selection.best([*defaults, *favourites] if compact else favourites, most))
    )


def _by_worth(problem: Problem, waves: Sequence[int]) -> list[int]:
    """The waves now in use and in `waves`, starting with the one whose loss would move the most objects."""
    filled = Counter(waves)
    settled = Counter(
        item.wave for item in problem.items if item.limits.admit(item.wave) and not item.rewritten
    )
    return sorted(filled | settled, key=lambda wave: (-settled[wave], -filled[wave], abs(wave), wave))


class _Selection:
    """Small sets of waves that can hold a problem."""

    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._latest = ladder.latest()
        items, edges = ladder.problem.items, ladder.problem.edges
        is_special = any(edge.gap is Gap.OUTSIDE_ZERO for edge in edges) or any(
            item.limits.spared is not None for item in items
        )
        self._down_from_zero = [wave for wave in reversed(ladder.waves) if wave <= 0 and is_special]

    def best(self, favourites: Sequence[int], most: int) -> Set[int]:
        """At most `most` waves: each favourite for which there is room, then the nearest that are needed."""
        kept: set[int] = set()
        spare = sorted(self._ladder.waves, key=lambda wave: min(abs(wave - other) for other in favourites))
        for wave in dict.fromkeys((*favourites, *spare)):
            if len(kept) < most and len(self.smallest(kept | {wave}, most)) <= most:
                kept.add(wave)
        return self.smallest(kept, most)

    def smallest(self, kept: Set[int], enough: int = 0) -> Set[int]:
        """A smallest set that includes `kept`, or the first found that has no more than `enough` waves."""
        best = self._completed(kept)
        # Wave 0 can hold what no other can, so it may pay to open it, and the waves that lead up to it.
        seed = set(kept)
        for wave in self._down_from_zero:
            seed.add(wave)
            if len(best) <= max(enough, len(seed)):
                break
            best = min(best, self._completed(seed), key=len)
        return best

    def _completed(self, kept: Set[int]) -> Set[int]:
        """Go up the ladder, and open a wave only when some item can wait no longer.

        No set is smaller, except where an item would do better in a band below its spared wave.
        """
        opened: list[int] = []
        waiting = self._latest
        while waiting:
            opened.append(min({*waiting, *kept}.difference(opened)))
            above = (wave for wave in self._ladder.waves if wave > opened[-1])
            earliest = Ladder(self._ladder.problem, [*opened, *above]).earliest()
            waiting = [last for first, last in zip(earliest, self._latest, strict=True) if first > opened[-1]]
        return {*opened, *kept}


def _refuse_cycle(problem: Problem) -> None:
    for edge in problem.edges:
        # Only a cycle keeps both ends of an edge in one layer.
        if edge.gap is Gap.EVERYWHERE and problem.layer[edge.first] == problem.layer[edge.then]:
            way = networkx.shortest_path(problem.graph, edge.then, edge.first)
            cycle = _names(problem, [edge.then, *reversed(way)])
            raise ImpossibleError(f"no order can satisfy the cycle {cycle}; remove one of these dependencies")


def _refuse_tight_limits(ladder: Ladder) -> None:
    problem = ladder.problem
    for item, rungs in zip(problem.items, ladder.rungs, strict=True):
        if not rungs:
            raise ImpossibleError(f"the range and the bands of {item.name} have no wave in common")
    earliest = ladder.earliest()
    if broken := next((edge for edge in problem.ordered_edges if not edge.holds(earliest)), None):
        chain = [broken.then, broken.first]
        while (pusher := ladder.pushed_by.get(chain[-1], chain[-1])) not in chain:
            chain.append(pusher)
        last, first = problem.items[chain[0]], problem.items[chain[-1]]
        raise ImpossibleError(
            f"the chain {_names(problem, chain)} does not fit: {first.name} must be in {first.limits}, "
            f"and {last.name} in {last.limits}"
        )


def _longest_chain(problem: Problem) -> str:
    apart = networkx.DiGraph((edge.then, edge.first) for edge in problem.edges if edge.gap is Gap.EVERYWHERE)
    chain = networkx.dag_longest_path(apart)
    return f"; the longest chain is {_names(problem, chain)}" if chain else ""


def _names(problem: Problem, chain: Iterable[int]) -> str:
    """Each item is followed by what it needs."""
    names = [problem.items[index].name for index in chain]
    return " -> ".join(names if len(names) <= _SHOWN else [*names[: _SHOWN - 2], "...", names[-1]])
