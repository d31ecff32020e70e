"""Only new faults are denied. Admission, the sync gate and baseline files differ only in what they know."""

from collections.abc import Callable, Mapping

from wavegate.model.finding import Key

Known = Mapping[Key, int]
"""The faults that were there before, each with how bad it was."""


class Ratchet:
    """Asks for the old faults only when there is a denial to weigh, since finding them costs a second run."""

    def __init__(self, known: Callable[[], Known]) -> None:
        self._load = known
        # Not a cached_property: Python 3.11 has one lock for all instances, and a thread would hold it.
        self._known: Known | None = None

    def holds(self, key: Key, value: int) -> bool:
        """Whether the fault was there before, and is no worse now."""
        if self._known is None:
            self._known = self._load()
        return key in self._known and value <= self._known[key]
