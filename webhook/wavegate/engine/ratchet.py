"""Only new faults are denied. Admission, the sync gate and baseline files differ only in what they know."""

from collections.abc import Callable, Mapping
from functools import cached_property

from wavegate.model.finding import Key

Known = Mapping[Key, int]
"""The faults that were there before, each with how bad it was."""


class Ratchet:
    """Asks for the old faults only when there is a denial to weigh, since finding them costs a second run."""

    def __init__(self, known: Callable[[], Known]) -> None:
        self._load = known

    @cached_property
    def _known(self) -> Known:
        return self._load()

    def holds(self, key: Key, value: int) -> bool:
        """Whether the fault was there before, and is no worse now."""
        return key in self._known and value <= self._known[key]
