"""`wavegate plan`."""

from wavegate.check.reading import Progress, applications_in, gaps_in
from wavegate.engine import Case
from wavegate.policy.policy import PolicySet
from wavegate.report.outline import Outline
from wavegate.report.result import Plans
from wavegate.sources.files import Repository


def plan(repository: Repository, policies: PolicySet, progress: Progress | None = None) -> Plans:
    outlines = [Outline.of(item.label, item.case, policies) for item in applications_in(repository, progress)]
    return Plans(outlines, gaps_in(repository), repository.notes)


def plan_case(name: str, case: Case, policies: PolicySet) -> Plans:
    """For an application that does not come from files."""
    return Plans([Outline.of(name, case, policies)])
