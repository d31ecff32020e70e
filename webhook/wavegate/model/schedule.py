"""When Argo CD applies an object, as its annotations decide."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from wavegate.model.annotations import (
    HELM_DELETE_POLICY,
    HELM_HOOK,
    HELM_WEIGHT,
    HOOK,
    HOOK_DELETE_POLICY,
    SYNC_WAVE,
    atoi,
    split,
)


class Phase(IntEnum):
    """Named as Argo CD spells them. The last two belong to the Application's deletion, not to a sync."""

    PreSync = 0
    Sync = 1
    PostSync = 2
    SyncFail = 3
    PreDelete = 4
    PostDelete = 5

    def __str__(self) -> str:
        return self.name

    @property
    def in_sync(self) -> bool:
        return self <= Phase.SyncFail


SKIP = "Skip"
HOOK_VALUES = (*Phase.__members__, SKIP)
HELM_PHASES = {
    "pre-install": Phase.PreSync,
    "pre-upgrade": Phase.PreSync,
    "post-install": Phase.PostSync,
    "post-upgrade": Phase.PostSync,
    "pre-delete": Phase.PreDelete,
    "post-delete": Phase.PostDelete,
}
HELM_TESTS = ("test", "test-success", "test-failure")
HELM_HOOK_VALUES = (*HELM_PHASES, *HELM_TESTS, "pre-rollback", "post-rollback", "crd-install")

HOOK_SUCCEEDED = "HookSucceeded"
HOOK_FAILED = "HookFailed"
BEFORE_HOOK_CREATION = "BeforeHookCreation"
DELETE_POLICIES = (HOOK_SUCCEEDED, HOOK_FAILED, BEFORE_HOOK_CREATION)
HELM_DELETE_POLICIES = {
    "hook-succeeded": HOOK_SUCCEEDED,
    "hook-failed": HOOK_FAILED,
    "before-hook-creation": BEFORE_HOOK_CREATION,
}


class Step(NamedTuple):
    """One phase and wave. Steps compare in the order in which they run."""

    phase: Phase
    wave: int

    def __str__(self) -> str:
        return f"{self.phase}, wave {self.wave}"


@dataclass(frozen=True, slots=True)
class Schedule:
    wave: int = 0
    phases: tuple[Phase, ...] = (Phase.Sync,)
    """In order. Empty if Argo CD never applies the object."""
    hook: bool = False
    skipped: bool = False
    from_helm: bool = False
    """Only Helm's annotation makes it a hook."""
    delete_policies: frozenset[str] = frozenset()
    step: Step | None = field(init=False, compare=False)
    """The first step that applies the object."""
    in_sync: bool = field(init=False, compare=False)
    """Whether a sync applies the object, so that its wave matters."""

    def __post_init__(self) -> None:
        step = Step(self.phases[0], self.wave) if self.phases else None
        object.__setattr__(self, "step", step)
        object.__setattr__(self, "in_sync", step is not None and step.phase.in_sync)

    def __str__(self) -> str:
        return f"{'+'.join(map(str, self.phases))}, wave {self.wave}" if self.phases else "never applied"


@lru_cache(maxsize=4096)
def ordinary(wave: int) -> Schedule:
    """The schedule of an object that is not a hook."""
    return Schedule(wave)


def chosen_wave(annotations: Mapping[str, str]) -> int | None:
    """The wave, else the Helm weight, whichever is the first that Argo CD can read."""
    wave = atoi(annotations.get(SYNC_WAVE))
    return atoi(annotations.get(HELM_WEIGHT)) if wave is None else wave


def read_schedule(annotations: Mapping[str, str]) -> Schedule:
    wave = chosen_wave(annotations) or 0
    if HOOK not in annotations and annotations.get(HELM_HOOK, "crd-install") == "crd-install":
        return ordinary(wave)

    values = split(annotations.get(HOOK))
    phases = {Phase[value] for value in values if value in Phase.__members__}
    helm = {HELM_PHASES[value] for value in split(annotations.get(HELM_HOOK)) if value in HELM_PHASES}
    names_sync_phase = any(phase.in_sync for phase in phases)
    if names_sync_phase or SKIP in values:
        helm = {phase for phase in helm if not phase.in_sync}
    skipped = SKIP in values and not names_sync_phase
    if skipped and not phases | helm:
        return Schedule(wave, phases=(), skipped=True)
    return Schedule(
        wave,
        phases=tuple(sorted(phases | helm)),
        hook=True,
        from_helm=HOOK not in annotations,
        delete_policies=named_delete_policies(annotations) or frozenset({BEFORE_HOOK_CREATION}),
    )


def named_delete_policies(annotations: Mapping[str, str]) -> frozenset[str]:
    """The valid delete policies that the object names, in Argo CD's spelling."""
    named = split(annotations.get(HOOK_DELETE_POLICY))
    named += [HELM_DELETE_POLICIES.get(value, "") for value in split(annotations.get(HELM_DELETE_POLICY))]
    return frozenset(named).intersection(DELETE_POLICIES)
