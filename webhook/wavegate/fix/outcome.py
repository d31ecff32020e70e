"""What a run of `fix` changed, what it left, and how that is told."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wavegate.engine import evaluate
from wavegate.fix.change import Change, Rename, changed_annotations
from wavegate.fix.files import Revision
from wavegate.fix.job import Job
from wavegate.model.annotations import path_of
from wavegate.model.fields import as_dict, quote
from wavegate.model.finding import Action
from wavegate.model.resource import Resource
from wavegate.report import text, words
from wavegate.report.result import Entry, Exit, Judged, Report
from wavegate.report.terminal import Ink, Terminal


class Line(NamedTuple):
    place: str
    subject: str
    what: str
    why: str


@dataclass(slots=True)
class Outcome:
    revisions: list[Revision] = field(default_factory=list)
    made: list[Line] = field(default_factory=list)
    left: list[Line] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Applications that no waves can put in order. With any, nothing is changed."""
    report: Report = field(default_factory=Report)
    """What `check` finds once the changes are made."""

    def add(self, job: Job) -> None:
        label, case = job.application.label, job.repair.case
        if job.error:
            self.errors.append(f"{label}: {job.error}.")
        for resource, changes in job.repair.changes.items():
            self.made += _lines(resource, changes)
        for resource, (changes, reason) in job.unwritten.items():
            self.left += [line._replace(why=reason) for line in _lines(resource, changes)]
        for resource, change, hazard in job.repair.withheld:
            advice = "--unsafe does it" if hazard.can_be_accepted else "edit it by hand"
            why = f"this would {hazard.value}; {advice}"
            self.left += [line._replace(why=why) for line in _lines(resource, [change])]
        verdict = evaluate(job.options.policies, case)
        findings = [finding for finding in verdict.findings if job.application.can_show(finding.rule)]
        entries = [Entry.of(finding, label) for finding in findings]
        entries.sort(key=lambda entry: (entry.file, entry.line))
        self.report.applications.append(Judged(label, len(case.resources), entries))
        # An exemption is looked at only where there is a fault, and the repair may have removed that.
        before = evaluate(job.options.policies, job.application.case) if job.repair.changes else verdict
        notes = self.report.notes
        notes += [note for note in words.selector_notes(before.unevaluated) if note not in notes]

    @property
    def has_denials(self) -> bool:
        return bool(self.report.counts()[Action.DENY])

    @property
    def needs_attention(self) -> bool:
        return bool(self.errors or self.left or self.has_denials)

    def exit_code(self, *, check: bool, allow_denials: bool, fail_on_unreadable: bool) -> Exit:
        if fail_on_unreadable and self.report.failures:
            return Exit.UNREADABLE
        fails = self.errors or (check and self.revisions) or (self.has_denials and not allow_denials)
        return Exit.DENIED if fails else Exit.PASSED

    def render(self, terminal: Terminal, *, written: bool) -> str:
        paint = terminal.paint
        if self.errors:
            errors = (f"{paint('error:', Ink.RED)} {paint(error)}\n" for error in self.errors)
            return "".join(errors) + "Nothing was changed.\n"
        made = _shown(self.made, "fixed" if written else "would fix", Ink.GREEN, terminal)
        left = _shown(self.left, "left", Ink.YELLOW, terminal)
        files = words.counted(len(self.revisions), "file")
        summary = (
            f"{'Changed' if written else 'Would change'} {files}." if self.revisions else "Nothing changed."
        )
        return "".join((*made, *left, text.render(self.report, terminal), f"{summary}\n"))


def _lines(resource: Resource, changes: Iterable[Change]) -> Iterator[Line]:
    annotations = as_dict(resource.metadata.get("annotations"))
    for change in changes:
        if isinstance(change, Rename):
            what = f"{change.key} -> {change.new_key}"
        else:
            old = quote(annotations[change.key]) if change.key in annotations else "none"
            what = f"{change.key.rpartition('/')[2]}: {old} -> {quote(change.value)}"
        file, line = resource.origin.locate(path_of(change.key)) if resource.origin else ("", 0)
        yield Line(f"{file}:{line}", str(resource.ref), what, change.why)
        annotations = changed_annotations(annotations, [change])


def _shown(lines: Iterable[Line], label: str, ink: Ink, terminal: Terminal) -> Iterator[str]:
    """Applications that share a file make the same change to it, which is told once."""
    paint = terminal.paint
    for line in {(line.place, line.what): line for line in lines}.values():
        heading = paint(line.place, Ink.BOLD), paint(label, ink), paint(line.subject), paint(line.what)
        yield f"{'  '.join(heading)}\n  {paint(line.why)}.\n\n"
