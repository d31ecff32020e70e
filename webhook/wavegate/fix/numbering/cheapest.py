"""The waves on a ladder that move the fewest objects, found exactly as a minimum cut.

This is Ishikawa's construction. The network has a node for each statement "this item is in that wave or a
higher one", true if it ends on the source's side of the cut. An item's nodes form a chain, and cutting the
chain at a wave costs what that wave costs. An edge of the problem says that one statement implies another,
which is an arc that cannot be cut.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from math import inf
from typing import NamedTuple

import networkx
from networkx.algorithms.flow import boykov_kolmogorov

from wavegate.fix.numbering.ladder import Ladder
from wavegate.fix.numbering.problem import Edge, Gap, Item

_Node = tuple[int, int]
_TRUE, _FALSE = (-1, 1), (-1, 0)


class _Cost(NamedTuple):
    """Each field matters more than any amount of those below it."""

    moves: int = 0
    defaults_given_up: int = 0
    liked_gaps_missed: int = 0
    choices_overruled: int = 0
    risk: int = 0
    distance: int = 0


def cheapest(ladder: Ladder) -> list[int]:
    """The ladder must be able to hold its problem."""
    return _Network(ladder).cut()


def _cost(item: Item, target: int, wave: int) -> _Cost:
    if wave == item.wave:
        return _Cost()
    return _Cost(
        moves=not item.rewritten,
        defaults_given_up=item.at_default,
        choices_overruled=item.chosen,
        # A workload that starts earlier may miss something that it needs without saying so.
        risk=item.runs * (2 if wave < item.wave else 1),
        distance=abs(wave - target),
    )


class _Network:
    def __init__(self, ladder: Ladder) -> None:
        self.problem = problem = ladder.problem
        self.choices = ladder.choices()
        waves = {*problem.targets}.union(*self.choices)
        self.radix = (max(waves) - min(waves) + 2) * (len(problem.items) + len(problem.edges))

    def cut(self) -> list[int]:
        capacities: dict[tuple[_Node, _Node], float] = defaultdict(int)
        for tail, head, cost in self._arcs():
            if tail != _FALSE and head != _TRUE and (tail, head) != (_TRUE, _FALSE):
                capacities[tail, head] += inf if cost is None else self._number(cost)
        network = networkx.DiGraph((*arc, {"capacity": capacity}) for arc, capacity in capacities.items())
        network.add_nodes_from((_TRUE, _FALSE))
        _, (true, _) = networkx.minimum_cut(network, _TRUE, _FALSE, flow_func=boykov_kolmogorov)
        return [
            max(wave for wave in waves if self._at_least(index, wave) in true)
            for index, waves in enumerate(self.choices)
        ]

    def _arcs(self) -> Iterator[tuple[_Node, _Node, _Cost | None]]:
        for index, (item, target) in enumerate(zip(self.problem.items, self.problem.targets, strict=True)):
            for wave in self.choices[index]:
                here, above = self._at_least(index, wave), self._at_least(index, wave + 1)
                yield here, above, _cost(item, target, wave)
                yield above, here, None
        for edge in self.problem.edges:
            yield from self._implications(edge, edge.gap, None)
            if edge.liked > edge.gap:
                yield from self._implications(edge, edge.liked, _Cost(liked_gaps_missed=1))

    def _implications(
        self, edge: Edge, gap: Gap, cost: _Cost | None
    ) -> Iterator[tuple[_Node, _Node, _Cost | None]]:
        for wave in self.choices[edge.first]:
            yield self._at_least(edge.first, wave), self._at_least(edge.then, gap.after(wave)), cost

    def _at_least(self, index: int, wave: int) -> _Node:
        waves = self.choices[index]
        place = bisect_left(waves, wave)
        return _TRUE if place == 0 else _FALSE if place == len(waves) else (index, place)

    def _number(self, cost: _Cost) -> int:
        return reduce(lambda number, digit: number * self.radix + digit, cost)
