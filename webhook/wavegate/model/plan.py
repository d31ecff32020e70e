"""The sync plan of an application: the phase and wave of each of its objects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from enum import Enum
from functools import cached_property
from typing import NamedTuple, Self

from wavegate.model.namesakes import Namesakes
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.schedule import Schedule


class Source(Enum):
    """Where a plan comes from, which decides what it can tell."""

    NONE = "nothing"
    INDEX = "the metadata of live objects"
    STATUS = "the Application's status"
    LIVE = "live objects"
    MANIFESTS = "rendered manifests"


class Slot(NamedTuple):
    """What a plan knows of one object."""

    schedule: Schedule
    exists: bool = False
    synced: bool = False
    """The cluster holds it as the manifests describe it."""
    labels: Mapping[str, str] | None = None
    """None if the source does not show labels."""


class Plan:
    def __init__(
        self,
        source: Source,
        slots: dict[Ref, Slot] | None = None,
        resources: Sequence[Resource] = (),
        options: Iterable[str] = (),
    ) -> None:
        self.source = source
        self.slots = slots or {}
        self.resources = resources
        """Whole objects. Empty unless the source is LIVE or MANIFESTS."""
        self.options = tuple(options)
        """The Application's own sync options."""
        self._indexed = bool(resources)
        schedules = (item.schedule for item in resources or self.slots.values())
        self._waves = dict(Counter(schedule.wave for schedule in schedules if schedule.in_sync))

    @classmethod
    def of(
        cls,
        resources: Iterable[Resource],
        *,
        source: Source = Source.MANIFESTS,
        options: Iterable[str] = (),
        cluster: Mapping[Ref, Slot] | None = None,
    ) -> Self:
        """Plan whole objects. `cluster` says which of them are already there.

        Of two manifests for one object Argo CD applies the last, and so does this.
        """
        unique = {id(item) if item.has_generated_name else item.ref: item for item in resources}
        slots = {}
        for item in unique.values():
            live = cluster.get(item.ref) if cluster else None
            exists, synced = (live.exists, live.synced) if live else (False, False)
            slots[item.ref] = Slot(item.schedule, exists, synced, item.labels)
        return cls(source, slots, list(unique.values()), options)

    @property
    def complete(self) -> bool:
        """Whether an object that is not found is absent, and not just a hook that does not exist yet."""
        return self.source is Source.MANIFESTS

    def snapshot(self) -> "Plan":
        """A copy that later changes do not reach, indexed for many lookups."""
        if self.source is Source.NONE:
            return self
        plan = copy(self)
        plan.slots, plan._waves, plan._indexed = self.slots.copy(), self._waves.copy(), True
        return plan

    def put(self, ref: Ref, slot: Slot) -> None:
        self.discard(ref)
        self.slots[ref] = slot
        _tally(self._waves, slot.schedule, +1)

    def discard(self, ref: Ref) -> None:
        if slot := self.slots.pop(ref, None):
            _tally(self._waves, slot.schedule, -1)

    def waves(self, applying: Iterable[Resource] = ()) -> Mapping[int, int]:
        """The number of objects in each wave, once `applying` have taken their own places."""
        if self.resources:
            return self._waves
        waves = self._waves.copy()
        for resource in applying:
            if slot := self.slots.get(resource.ref):
                _tally(waves, slot.schedule, -1)
            _tally(waves, resource.schedule, +1)
        return waves

    def manifest(self, ref: Ref) -> Resource | None:
        return self._by_ref.get(ref) if self.resources else None

    def find(self, wanted: Ref, *, any_group: bool = False) -> list[Ref]:
        """The objects that `wanted` can mean.

        An empty namespace, on either side, is a destination or a scope that we were not told.
        """
        if wanted in self.slots:
            return [wanted]
        if not self.resources and not any_group:
            return [bare] if (bare := Ref(wanted.group, wanted.kind, "", wanted.name)) in self.slots else []
        named = [
            ref
            for ref in (self._by_name.of(wanted) if self._indexed else self.slots)
            if ref.name == wanted.name
            and ref.kind == wanted.kind
            and (any_group or ref.group == wanted.group)
        ]
        return [ref for ref in named if ref.namespace == wanted.namespace] or [
            ref for ref in named if not ref.namespace or not wanted.namespace
        ]

    def of_kind(self, kind: str) -> Sequence[Ref]:
        """The objects of a kind, in any group."""
        if self._indexed:
            return self._by_kind.get(kind, ())
        return [ref for ref in self.slots if ref.kind == kind]

    # Only snapshots and plans of whole objects are indexed. The server keeps thousands of the others.

    @cached_property
    def _by_ref(self) -> dict[Ref, Resource]:
        return {resource.ref: resource for resource in self.resources}

    @cached_property
    def _by_name(self) -> Namesakes[Ref]:
        return Namesakes((ref, ref) for ref in self.slots)

    @cached_property
    def _by_kind(self) -> dict[str, list[Ref]]:
        groups = defaultdict(list)
        for ref in self.slots:
            groups[ref.kind].append(ref)
        return groups


NO_PLAN = Plan(Source.NONE)


def _tally(waves: dict[int, int], schedule: Schedule, change: int) -> None:
    if not schedule.in_sync:
        return
    if count := waves.get(schedule.wave, 0) + change:
        waves[schedule.wave] = count
    else:
        del waves[schedule.wave]
