"""The review of a write that starts a sync."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Literal

import msgspec
from prometheus_client import Counter

from wavegate.admission.gate import operation
from wavegate.admission.gate.operation import Hole
from wavegate.admission.gate.previous import previous_resources
from wavegate.admission.messages import one_line, respond
from wavegate.admission.precedent import late_but_deployed
from wavegate.admission.records import ApplicationRef, Decision, Recorder
from wavegate.admission.wire import Request, Response
from wavegate.argocd.client import ArgoError
from wavegate.engine import Case, Known, Trial, Verdict, faults
from wavegate.model.resource import Resource
from wavegate.policy.context import Context
from wavegate.policy.policy import PolicySet
from wavegate.policy.store import PolicyStore
from wavegate.sources.application import Application, Sync, Target, read_application
from wavegate.sources.application_state import Running
from wavegate.sources.deployed import Deployed, case_of, parse_manifests

log = logging.getLogger(__name__)

SYNCS = Counter("wavegate_gate_syncs", "Syncs that the gate was asked about.", ["result"])
SKIPPED = Counter("wavegate_gate_skipped", "Syncs that the gate could not judge.", ["reason"])

_REMEMBERED = 1024
# Each holds a whole application in memory, and Python runs one at a time in any case.
_AT_ONCE = 8


class SyncGate:
    def __init__(
        self,
        policies: PolicyStore,
        deployed: Deployed,
        here: Context,
        recorders: Sequence[Recorder] = (),
        on_error: Literal["allow", "deny"] = "allow",
    ) -> None:
        self._policies = policies
        self._deployed = deployed
        self._here = here
        self._recorders = recorders
        self._on_error = on_error
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._passed: dict[tuple[str, Target], None] = {}
        for result in ("allowed", "denied", "synced-before", "skipped", "error"):
            SYNCS.labels(result)

    async def review(self, request: Request, deadline: float) -> Response:
        if not operation.starts_sync(request):
            return Response(request.uid, True)
        try:
            application = read_application(msgspec.json.encode(request.object))
            stored = read_application(msgspec.json.encode(request.old_object)) if request.old_object else None
        except (ValueError, RecursionError) as error:
            return self._failed(request, f"the Application cannot be read: {error}")
        sync = application.sync
        if sync is None or application.metadata.deletion_timestamp:
            return Response(request.uid, True)
        # The history comes from the stored object: the same write could make one up.
        application.status = stored.status if stored else type(application.status)()
        if operation.has_synced_before(application, sync):
            SYNCS.labels("synced-before").inc()
            return Response(request.uid, True)
        try:
            async with asyncio.timeout_at(deadline):
                verdict = await self._judge(application, sync, stored)
        except TimeoutError:
            return self._failed(request, "Argo CD did not answer in time")
        except ArgoError as error:
            return self._failed(request, str(error))
        if isinstance(verdict, Hole):
            return _skipped(request, verdict)
        return self._answer(request, application, verdict)

    async def passed(self, application: Application, running: Running) -> bool:
        """Whether the running sync passes the gate. If another replica was asked, we judge it again."""
        if (sync := application.sync) is None:
            return False
        if running.target:
            # A retry may have moved on to a commit that the gate was never asked about.
            sync = msgspec.structs.replace(sync, revisions=list(running.target.revisions))
        if _identity(application, sync) in self._passed:
            return True
        try:
            verdict = await self._judge(application, sync, application)
        except ArgoError:
            return False
        return not isinstance(verdict, Hole) and not verdict.refuses

    async def _judge(
        self, application: Application, sync: Sync, stored: Application | None
    ) -> Verdict | Hole:
        if hole := operation.hole_in(application, sync, stored):
            return hole
        exact = bool(sync.manifests) or operation.are_exact(application, sync)
        if not exact and not await self._deployed.resolves_branches():
            return Hole.UNRESOLVED_REVISION
        async with self._turns:
            if sync.manifests:
                resources = parse_manifests(sync.manifests, application)
            else:
                revisions = operation.revisions_of(application, sync)
                resources = await self._deployed.manifests(application, revisions, uncached=not exact)
            # In a thread, so that other reviews get their turn.
            judging = _Judging(self._policies.current, application, sync, application.context(self._here))
            trial = await asyncio.to_thread(judging.trial, resources)
            verdict = await asyncio.to_thread(judging.verdict, trial)
            if verdict.refuses and stored:
                previous = await previous_resources(self._deployed, stored)
                verdict = await asyncio.to_thread(judging.verdict, trial, previous)
        if exact and not sync.manifests and sync.runs_hooks and not verdict.refuses:
            self._passed[_identity(application, sync)] = None
            if len(self._passed) > _REMEMBERED:
                del self._passed[next(iter(self._passed))]
        return verdict

    def _answer(self, request: Request, application: Application, verdict: Verdict) -> Response:
        metadata = application.metadata
        for record in () if verdict.is_empty else self._recorders:
            record(
                Decision(request, verdict, ApplicationRef(metadata.namespace, metadata.name, metadata.uid))
            )
        response = respond(
            request.uid, verdict.findings, advice="The sync has not started: nothing was applied."
        )
        SYNCS.labels("allowed" if response.allowed else "denied").inc()
        return response

    def _failed(self, request: Request, cause: str) -> Response:
        SYNCS.labels("error").inc()
        log.warning("a sync could not be checked", extra={"application": request.name, "error": cause})
        message = one_line(f"wavegate could not check this sync: {cause}.")
        if self._on_error == "deny" and not all(policy.audits() for policy in self._policies.current):
            return Response.denial(request.uid, f"{message} The gate is set to deny such syncs.")
        return Response(request.uid, True, warnings=[message], audit_annotations={"unchecked": "error"})


class _Judging:
    def __init__(self, policies: PolicySet, application: Application, sync: Sync, context: Context) -> None:
        self._policies = policies
        self._application = application
        self._sync = sync
        self._context = context

    def trial(self, resources: list[Resource]) -> Trial:
        case = case_of(self._application, resources, self._context)
        return Trial(self._policies, case._replace(resources=operation.selected(case.resources, self._sync)))

    def verdict(self, trial: Trial, previous: Sequence[Resource] = ()) -> Verdict:
        return trial.verdict(lambda: self._known(trial.case.resources, previous))

    def _known(self, applied: Sequence[Resource], previous: Sequence[Resource]) -> Known:
        as_written = [self._policies.without_default_wave(item, self._context) for item in previous]
        before = Case.of(as_written, self._context, options=self._application.sync_options())
        return faults(self._policies, before) | late_but_deployed(
            self._policies, applied, before.plan, before.context
        )


def _identity(application: Application, sync: Sync) -> tuple[str, Target]:
    return application.metadata.uid, operation.target_of(application, sync)


def _skipped(request: Request, hole: Hole) -> Response:
    SYNCS.labels("skipped").inc()
    SKIPPED.labels(hole).inc()
    log.info("a sync was not checked", extra={"application": request.name, "reason": hole.value})
    warning = f"wavegate did not check this sync: {operation.EXPLANATIONS[hole]}."
    return Response(request.uid, True, warnings=[warning], audit_annotations={"unchecked": hole.value})
