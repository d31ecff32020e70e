"""Judging what an audit has gathered, and keeping the findings without their objects."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

from wavegate.audit.subjects import Subject
from wavegate.engine import Case, evaluate
from wavegate.model.fields import as_text
from wavegate.model.finding import Finding
from wavegate.model.kinds import POD_TEMPLATES, is_built_in
from wavegate.model.plan import Source
from wavegate.policy.policy import PolicySet
from wavegate.report.outline import Outline
from wavegate.report.result import Entry, Gap, Judged, Report
from wavegate.rules.claim_before_consumer import RULE as CLAIM_RULE


class Fault(NamedTuple):
    """One policy's finding, with what a policy report or an exemption needs to point at its object."""

    entry: Entry
    outranked: bool
    """Another policy reports it."""
    application: str | None
    """As selectors know it."""
    api_version: str
    uid: str
    generate_name: str
    cluster: str
    """Empty for this one."""
    namespace: str
    """Where in this cluster its owners look: beside the object, else beside its Application."""

    @classmethod
    def of(cls, finding: Finding, subject: Subject, *, outranked: bool) -> Self:
        resource, context = finding.resource, subject.context
        namespace = resource.ref.namespace
        is_here = context.namespace_labels and context.namespace_labels(namespace) is not None
        return cls(
            Entry.of(finding, subject.name),
            outranked,
            finding.application,
            as_text(resource.get("apiVersion")),
            as_text(resource.metadata.get("uid")),
            resource.metadata["generateName"] if resource.has_generated_name else "",
            next(iter(context.clusters or ()), "") if subject.remote else "",
            namespace if is_here or not subject.rendered else subject.home,
        )


class Results:
    """Findings carry the action that enforcement would take, whatever their policy's mode."""

    def __init__(self, policies: PolicySet, *, outlines: bool = False) -> None:
        self.policies = policies.enforcing()
        self.report = Report()
        self.faults: list[Fault] = []
        self.covered: Counter[str] = Counter()
        """How many objects each policy judged."""
        self.unevaluated: set[str] = set()
        self._outlines = outlines

    def judge(self, subject: Subject, cases: Iterable[Case]) -> None:
        faults: list[Fault] = []
        objects, outline = 0, None
        for case in cases:
            faults += self._faults(subject, case)
            objects += len(case.resources)
            for policy in self.policies:
                covered = (policy.covers(item, case.context, set()) for item in case.resources)
                self.covered[policy.name] += sum(covered)
            if self._outlines and case.plan.resources:
                outline = Outline.of(subject.name, case, self.policies)
        faults.sort(key=lambda fault: (fault.entry.rule, fault.entry.resource))
        self.faults += faults
        entries = [fault.entry for fault in faults if not fault.outranked]
        self.report.applications.append(Judged(subject.name, objects, entries, outline))

    def _faults(self, subject: Subject, case: Case) -> list[Fault]:
        verdict = evaluate(self.policies, case)
        self.unevaluated |= verdict.unevaluated
        self.report.gaps += [
            Gap(subject.name, "rule crashed", rule, failure=True) for rule in sorted(set(verdict.crashed))
        ]
        return [
            Fault.of(finding, subject, outranked=outranked)
            for outranked, findings in ((False, verdict.findings), (True, verdict.outranked))
            for finding in findings
            if not (finding.rule == CLAIM_RULE.id and _may_be_mounted_unseen(finding, case))
        ]


def _may_be_mounted_unseen(claim: Finding, case: Case) -> bool:
    """Whether an object that only the status shows could start a Pod in time for the claim."""
    if case.plan.source is not Source.LIVE:
        return False
    seen = {resource.ref for resource in case.resources}
    return any(
        slot.schedule.wave <= claim.resource.schedule.wave
        for ref, slot in case.plan.slots.items()
        if ref not in seen and (ref.group_kind in POD_TEMPLATES or not is_built_in(ref.group))
    )
