"""The admission of one object: cached plan, evaluate, confirm, evaluate again."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from wavegate.admission import scope
from wavegate.admission.effort import in_thread, is_laborious
from wavegate.admission.locator import Locator, Placement
from wavegate.admission.messages import respond
from wavegate.admission.precedent import Write, known_faults
from wavegate.admission.records import PLANS_SKIPPED, ApplicationRef, Decision, Recorder
from wavegate.admission.retries import repeated_denial
from wavegate.admission.wire import Request, Response
from wavegate.engine import Case, Known, Verdict, evaluate
from wavegate.model.json_body import JsonBody
from wavegate.model.plan import NO_PLAN
from wavegate.model.resource import Resource
from wavegate.model.tracking import concerns_us, is_terminating
from wavegate.policy.policy import PolicySet
from wavegate.policy.store import PolicyStore
from wavegate.sources.application import Application
from wavegate.sources.application_state import Running

GatePassed = Callable[[Application, Running], Awaitable[bool]]
"""Whether the sync gate has passed an Application's running operation."""

TIMED_OUT = "timeout"


class ObjectAdmission:
    def __init__(
        self,
        policies: PolicyStore,
        locator: Locator,
        recorders: Sequence[Recorder] = (),
        gate_passed: GatePassed | None = None,
    ) -> None:
        self._policies = policies
        self._locator = locator
        self._recorders = recorders
        self._gate_passed = gate_passed

    async def review(self, request: Request, deadline: float) -> Response:
        """Answers by `deadline`, on the event loop's clock, or raises OutOfTimeError."""
        if request.operation == "DELETE" and request.old_object and not request.dry_run:
            self._locator.deleted(Resource(JsonBody(request.old_object), namespace=request.namespace or ""))
        if not request.writes_object or request.object is None:
            return Response(request.uid, True)
        resource = Resource(JsonBody(request.object), namespace=request.namespace or "")
        if is_terminating(resource) or scope.is_controllers_copy(resource, request.user_info.username):
            return Response(request.uid, True)

        mark = self._locator.tracking.mark(resource)
        placement = self._locator.locate(resource, mark)
        policies = self._policies.current
        if (as_written := policies.without_default_wave(resource, placement.context)) is not resource:
            placement = self._locator.locate(as_written, mark)
        verdict = Verdict()
        if concerns_us(resource, mark) and not scope.is_housekeeping(request, resource):
            verdict, placement = await self._decide(policies, request, as_written, mark, placement, deadline)

        response = self._answer(request, verdict, placement)
        if response.allowed and not request.dry_run:
            self._locator.admitted(as_written, placement)
        return response

    async def _decide(
        self,
        policies: PolicySet,
        request: Request,
        resource: Resource,
        mark: str,
        placement: Placement,
        deadline: float,
    ) -> tuple[Verdict, Placement]:
        async def judge(placement: Placement, *, gated: bool = False) -> Verdict:
            if not is_laborious(request, resource):
                return _judge(policies, request, resource, placement, gated=gated)
            still = placement._replace(plan=placement.plan.snapshot())
            return await in_thread(partial(_judge, policies, request, resource, still, gated=gated), deadline)

        try:
            if placement.skipped and not request.dry_run:
                async with asyncio.timeout_at(deadline):
                    placement = await self._locator.catch_up(placement, resource, mark)
            verdict = await judge(placement)
            if not verdict.refuses:
                return verdict, placement
            async with asyncio.timeout_at(deadline):
                confirmed = await self._locator.confirm(placement, resource, mark)
            if confirmed is not placement:
                verdict, placement = await judge(confirmed), confirmed
        except TimeoutError:
            placement = placement.without_plan(TIMED_OUT)
            return await judge(placement), placement
        if verdict.refuses and await self._was_gated(placement, deadline):
            verdict = await judge(placement, gated=True)
        return verdict, placement

    async def _was_gated(self, placement: Placement, deadline: float) -> bool:
        running = placement.application.running if placement.application else None
        if self._gate_passed is None or running is None or placement.fresh is None:
            return False
        try:
            async with asyncio.timeout_at(deadline):
                return await self._gate_passed(placement.fresh, running)
        except TimeoutError:
            return False

    def _answer(self, request: Request, verdict: Verdict, placement: Placement) -> Response:
        if placement.skipped:
            PLANS_SKIPPED.labels(placement.skipped).inc()
        if verdict.is_empty:
            return Response(request.uid, True)
        state = placement.application
        application = ApplicationRef(state.namespace, state.name, state.uid) if state else None
        for record in self._recorders:
            record(Decision(request, verdict, application))
        advice = ""
        if state and state.running and state.running.retries:
            advice = (
                "Argo CD retries this commit before it takes a newer one. "
                f"Once the fix is pushed, terminate the operation: argocd app terminate-op {state.name}"
            )
        return respond(request.uid, verdict.findings, advice=advice)


def _judge(
    policies: PolicySet, request: Request, resource: Resource, placement: Placement, *, gated: bool = False
) -> Verdict:
    is_diff = request.dry_run and request.old_object is not None and placement.application is not None
    if is_diff:
        # Server-side diff tries a commit before the status describes it.
        placement = placement._replace(plan=NO_PLAN)

    def known() -> Known:
        old = None
        if request.old_object is not None:
            stored = Resource(JsonBody(request.old_object), namespace=request.namespace or "")
            old = policies.without_default_wave(stored, placement.context)
        write = Write(resource, old, scope.is_argocd(request.user_info.username), gated)
        return known_faults(policies, write, placement)

    verdict = evaluate(policies, Case((resource,), placement.plan, placement.context), known)
    if placement.skipped and not is_diff and (again := repeated_denial(policies, resource, placement)):
        verdict.findings.append(again)
    return verdict
