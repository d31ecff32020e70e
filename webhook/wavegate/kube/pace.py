"""A limit on how fast we call the API server."""

import asyncio
import time


class Pace:
    """`per_second` turns a second, after a `burst` that is free."""

    def __init__(self, per_second: float, burst: int = 1) -> None:
        self._step = 1 / per_second
        self._allowance = (burst - 1) * self._step
        self._next = -float("inf")

    def reserve(self, now: float) -> float:
        """Take the next turn, and return the seconds until it comes."""
        turn = max(self._next, now - self._allowance)
        self._next = turn + self._step
        return max(0, turn - now)

    async def turn(self) -> None:
        await asyncio.sleep(self.reserve(time.monotonic()))
