"""A set of waves, and how low or high each item can stand on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from wavegate.fix.numbering.problem import FARTHEST, Edge, Gap, Problem


class Ladder:
    def __init__(self, problem: Problem, waves: Iterable[int]) -> None:
        self.problem = problem
        self.waves = sorted(waves)
        admitted = {
            limits: list(filter(limits.admit, self.waves))
            for limits in {item.limits for item in problem.items}
        }
        self.rungs = [admitted[item.limits] for item in problem.items]
        """The waves that each item may have."""
        self.pushed_by: dict[int, Edge] = {}
        """The edge that last raised each item."""

    @classmethod
    def full(cls, problem: Problem) -> "Ladder":
        """Every wave that a best answer can need: one chain's length around each wave and limit."""
        limits = (bound for item in problem.items for bound in (item.limits.low, item.limits.high))
        anchors = {0, *problem.targets, *(bound for bound in limits if abs(bound) < FARTHEST)}
        reach = max(problem.layer.values(), default=0)
        return cls(problem, {anchor + step for anchor in anchors for step in range(-reach, reach + 1)})

    def earliest(self) -> list[int]:
        """The lowest wave of each item. If these break an edge, so does every other choice."""
        return self.raised([-FARTHEST] * len(self.rungs))

    def latest(self) -> list[int]:
        return self.lowered([FARTHEST] * len(self.rungs))

    def raised(self, start: Sequence[int], *, generously: bool = False) -> list[int]:
        """The lowest waves from `start` up that meet every edge. An item stops at its top rung."""
        waves = [self._at_least(index, wave) for index, wave in enumerate(start)]
        moving = True
        while moving:
            moving = False
            for edge in self.problem.ordered_edges:
                wave = self._at_least(edge.then, _gap(edge, generously).after(waves[edge.first]))
                if wave > waves[edge.then]:
                    waves[edge.then], self.pushed_by[edge.then], moving = wave, edge, True
        return waves

    def lowered(self, start: Sequence[int], *, generously: bool = False) -> list[int]:
        """The mirror image of `raised`."""
        waves = [self._at_most(index, wave) for index, wave in enumerate(start)]
        moving = True
        while moving:
            moving = False
            for edge in reversed(self.problem.ordered_edges):
                wave = self._at_most(edge.first, -_gap(edge, generously).after(-waves[edge.then]))
                if wave < waves[edge.first]:
                    waves[edge.first], moving = wave, True
        return waves

    def _at_least(self, index: int, wave: int) -> int:
        rungs = self.rungs[index]
        return rungs[min(bisect_left(rungs, wave), len(rungs) - 1)]

    def _at_most(self, index: int, wave: int) -> int:
        rungs = self.rungs[index]
        return rungs[max(bisect_right(rungs, wave) - 1, 0)]


def _gap(edge: Edge, generously: bool) -> Gap:
    return max(edge.gap, edge.liked) if generously else edge.gap
