"""What admission keeps of an Application, from one version of it to the next."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass

from wavegate.model.plan import Plan, Source
from wavegate.model.resource import Resource
from wavegate.policy.context import Context
from wavegate.sources.application import Application, Sync, Target

# Tried only where a word begins, and never going back: the message can quote anything.
_DENIAL = re.compile(r"(?<!\S)([^\s/]++/\S++) is denied by ([a-z-]+) \(policy ")
_NOTHING_SYNCED = Plan(Source.STATUS)


@dataclass(frozen=True, slots=True)
class Running:
    """A sync in progress, retries included."""

    target: Target | None
    """None for manifests that came with the operation."""
    since: float
    """When we first saw it, on the monotonic clock."""
    retries: bool
    denied: Mapping[str, str]
    """The rule behind each of our denials in it, by `Kind/name`. Argo CD clears its message as it retries."""


@dataclass(frozen=True, slots=True)
class ApplicationState:
    namespace: str
    name: str
    uid: str
    context: Context
    listed: Plan
    """As the status has it."""
    described: Target
    """What the status was compared with."""
    plan: Plan | None
    """The plan of the running sync, else `listed`. None while the status describes something else."""
    settled: Plan | None
    """The plan that was last in the cluster as a whole, if we saw it."""
    history: frozenset[Target]
    running: Running | None
    deleting: bool

    @classmethod
    def of(
        cls, application: Application, context: Context, before: "ApplicationState | None"
    ) -> "ApplicationState":
        metadata, status = application.metadata, application.status
        if before and before.uid != metadata.uid:
            before = None
        listed = _listed(application, before)
        described = status.sync.target()
        history = [entry.target() for entry in status.history or ()]
        running = _running(application, application.sync, before) if application.sync else None

        return cls(
            metadata.namespace,
            metadata.name,
            metadata.uid,
            before.context if before and before.context == context else context,
            listed,
            described,
            _plan(status.sync.status, listed, described, running, before),
            _settled(application, listed, described, history, before),
            frozenset(history),
            running,
            metadata.deletion_timestamp is not None,
        )

    @property
    def applying(self) -> Target | None:
        return self.running.target if self.running else self.described

    @property
    def has_synced(self) -> bool:
        return bool(self.history) or self.settled is None or bool(self.settled.slots)

    def holds(self, resource: Resource) -> bool:
        """Whether a marked object is really this Application's. Anyone can write the mark."""
        if resource.ref in self.listed.slots or (self.plan and resource.ref in self.plan.slots):
            return True
        if resource.schedule.hook:
            return bool(self.running) or self.deleting or resource.ref.namespace == self.context.destination
        return bool(self.running) and self.plan is None


def _listed(application: Application, before: ApplicationState | None) -> Plan:
    slots, options = application.slots(), tuple(application.sync_options())
    if before and before.listed.slots == slots and before.listed.options == options:
        return before.listed
    return Plan(Source.STATUS, slots, options=options)


def _plan(
    comparison: str, listed: Plan, described: Target, running: Running | None, before: ApplicationState | None
) -> Plan | None:
    if comparison in ("Synced", "OutOfSync") and (not running or running.target == described):
        return listed
    if running and before and running.target == before.applying:
        # A newer commit has reached the status while this one is still being applied or retried.
        return before.plan
    return None


def _settled(
    application: Application,
    listed: Plan,
    described: Target,
    history: list[Target],
    before: ApplicationState | None,
) -> Plan | None:
    comparison = application.status.sync.status
    # A commit that changes nothing of this application is Synced without ever entering the history.
    if comparison == "Synced" or (comparison == "OutOfSync" and described in history[-1:]):
        return listed
    if before is None:
        keeps_history = application.spec.get("revisionHistoryLimit") != 0
        is_new = not history and (keeps_history or application.status.operation_state is None)
        return _NOTHING_SYNCED if is_new else None
    if history and before.history != frozenset(history):
        return before.plan if before.applying == history[-1] else None
    return before.settled


def _running(application: Application, sync: Sync, before: ApplicationState | None) -> Running:
    state = application.status.operation_state
    if state and state.phase not in ("Running", "Terminating"):
        state = None  # It is the last operation's: this one has not begun.
    retry = application.operation.retry if application.operation else None
    moves_on = bool(state and state.retry_count and retry and retry.refresh)

    revisions = sync.all_revisions()
    if moves_on:
        # Such a retry takes the newest commit, which is what the status follows too.
        revisions = application.status.sync.all_revisions()
    elif state and state.sync_result and any(state.sync_result.all_revisions()):
        # An operation may name a branch. Its result names the commit.
        revisions = state.sync_result.all_revisions()
    target = None if sync.manifests else Target.of(revisions, application.sources_to_sync(sync))

    earlier = before.running if before and before.running and before.running.target == target else None
    denied = dict(_DENIAL.findall(state.message)) if state and not moves_on else {}
    return Running(
        target,
        earlier.since if earlier else time.monotonic(),
        retries=bool(retry and retry.limit),
        denied={**(earlier.denied if earlier else {}), **denied},
    )
