"""The reviews behind each of the webhook's routes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from wavegate.admission.policies import is_policy, review_policy
from wavegate.admission.wire import Request, Response

Review = Callable[[Request, float], Awaitable[Response]]
"""Answers a request by a deadline on the event loop's clock."""


@dataclass(frozen=True)
class Reviewer:
    objects: Review
    mutate: Review
    gate: Review | None = None

    async def validate_object(self, request: Request, deadline: float) -> Response:
        return review_policy(request) if is_policy(request) else await self.objects(request, deadline)

    async def validate_sync(self, request: Request, deadline: float) -> Response:
        return await self.gate(request, deadline) if self.gate else Response(request.uid, True)

    async def validate(self, request: Request, deadline: float) -> Response:
        """Both of the above, for a webhook configuration that has a single entry."""
        first = await self.validate_object(request, deadline)
        if not first.allowed or self.gate is None:
            return first
        second = await self.gate(request, deadline)
        second.warnings = [*(first.warnings or ()), *(second.warnings or ())] or None
        second.audit_annotations = (first.audit_annotations or {}) | (second.audit_annotations or {}) or None
        return second
