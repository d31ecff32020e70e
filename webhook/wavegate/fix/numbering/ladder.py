"""A set of waves, and where each item can stand on it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wavegate.fix.numbering.problem import FARTHEST, Gap, Problem

_UP, _DOWN = +1, -1


class _Push(NamedTuple):
    """An edge, seen from the end that moves first."""

    pusher: int
    pushed: int
    gap: Gap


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
        self.pushed_by: dict[int, int] = {}
        """The item that last moved each item."""

    @classmethod
    def full(cls, problem: Problem) -> "Ladder":
        """Every wave that a best answer can need: one chain's length around each wave and limit."""
        limits = (bound for item in problem.items for bound in (item.limits.low, item.limits.high))
        anchors = {0, *problem.targets, *(bound for bound in limits if abs(bound) < FARTHEST)}
        reach = max(problem.layer.values(), default=0)
        return cls(problem, {anchor + step for anchor in anchors for step in range(-reach, reach + 1)})

    def earliest(self) -> list[int]:
        """The lowest wave of each item. If these break an edge, so does every other choice."""
        return self._settled([-FARTHEST] * len(self.rungs), _UP, liked=False)

    def latest(self) -> list[int]:
        return self._settled([FARTHEST] * len(self.rungs), _DOWN, liked=False)

    def choices(self) -> list[list[int]]:
        """The waves worth trying for each item: its target, and those to which others can push it.

        In an application that is mostly in order, that leaves most items with one.
        """
        targets = self.problem.targets
        lows, highs = self._settled(targets, _DOWN, liked=True), self._settled(targets, _UP, liked=True)
        above, below = self._reached(_UP, lows, highs), self._reached(_DOWN, lows, highs)
        return [sorted(up | down) for up, down in zip(above, below, strict=True)]

    def _settled(self, start: Sequence[int], way: int, *, liked: bool) -> list[int]:
        """The waves nearest to `start`, going one way, that meet every edge as far as the rungs go."""
        waves = [self._rung(index, wave, way) for index, wave in enumerate(start)]
        moving = True
        while moving:
            moving = False
            for push in self._pushes(way, liked):
                wave = self._beyond(push, waves[push.pusher], way)
                if (wave - waves[push.pushed]) * way > 0:
                    waves[push.pushed], self.pushed_by[push.pushed], moving = wave, push.pusher, True
        return waves

    def _reached(self, way: int, lows: Sequence[int], highs: Sequence[int]) -> list[set[int]]:
        found = [
            {lows[index], highs[index], self._rung(index, target, way)}
            for index, target in enumerate(self.problem.targets)
        ]
        growing = True
        while growing:
            growing = False
            for push in self._pushes(way, liked=True):
                waves = {self._beyond(push, wave, way) for wave in found[push.pusher]} - found[push.pushed]
                if new := {wave for wave in waves if lows[push.pushed] <= wave <= highs[push.pushed]}:
                    found[push.pushed] |= new
                    growing = True
        return found

    def _pushes(self, way: int, liked: bool) -> Iterator[_Push]:
        for edge in self.problem.ordered_edges[::way]:
            pusher, pushed = (edge.first, edge.then)[::way]
            yield _Push(pusher, pushed, edge.gap)
            if liked and edge.liked > edge.gap:
                yield _Push(pusher, pushed, edge.liked)

    def _beyond(self, push: _Push, wave: int, way: int) -> int:
        """Where a pusher in `wave` sends the other item."""
        return self._rung(push.pushed, way * push.gap.after(way * wave), way)

    def _rung(self, index: int, wave: int, way: int) -> int:
        """The item's first rung from `wave` on, or its last."""
        rungs = self.rungs[index]
        if way == _UP:
            return rungs[min(bisect_left(rungs, wave), len(rungs) - 1)]
        return rungs[max(bisect_right(rungs, wave) - 1, 0)]
