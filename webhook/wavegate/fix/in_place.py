"""`wavegate fix PATH...`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from wavegate.fix import files
from wavegate.fix.change import Change, changed_body
from wavegate.fix.files import Revision, WriteError
from wavegate.fix.job import Job
from wavegate.fix.originals import USE_THE_FILTER, Originals, place_of
from wavegate.fix.outcome import Outcome
from wavegate.fix.overlays import inputs_of, overlay_of, renders_as
from wavegate.fix.repair import Options
from wavegate.fix.rewrite import SHARED_TEXT, RewriteError, rewrite, uneditable
from wavegate.model.resource import Resource
from wavegate.report.result import Gap
from wavegate.sources.files import InputError, Manifest, Reason, Repository, read_bytes, shown
from wavegate.sources.selection import Selection

Progress = Callable[[int, int], None]
_Edits = dict[Manifest, list[Change]]

_PARTIAL = "the waves take no account of what was skipped there"
_DISPUTED = f"applications that share its file need different changes; {USE_THE_FILTER}"
_MISRENDERED = f"Kustomize would not render the edited files as intended; {USE_THE_FILTER}"


def fix(selection: Selection, options: Options, *, write: bool, progress: Progress | None = None) -> Outcome:
    outcome = _plan(selection, options, progress)
    if not (write and outcome.revisions):
        return outcome
    files.write(outcome.revisions)
    if outcome.left or outcome.report.entries:  # Their lines have moved.
        fresh = _plan(selection, options, progress)
        outcome.left, outcome.report.applications = fresh.left, fresh.report.applications
    return outcome


def _plan(selection: Selection, options: Options, progress: Progress | None) -> Outcome:
    repository = Repository(selection)
    jobs = [Job(application, options) for application in repository.applications(progress)]
    skipped = sorted(repository.skipped, key=lambda item: (not item.reason.is_failure, str(item)))
    if not jobs:
        error = InputError(", ".join(map(shown, selection.paths)), Reason.EMPTY, "no Kubernetes manifests")
        for item in skipped[:5]:
            error.add_note(str(item))
        raise error

    outcome = Outcome()
    if not any(job.error for job in jobs):
        outcome.revisions = _Settlement(jobs, selection).revisions()
    for job in jobs:
        outcome.add(job)
        if job.repair.changes and not job.application.whole:
            outcome.report.notes.append(f"{job.application.label}: {_PARTIAL}")
    outcome.report.gaps = [Gap(s.path, s.reason, s.detail, s.line, s.reason.is_failure) for s in skipped]
    outcome.report.notes += repository.notes
    return outcome


class _Settlement:
    """Narrows the jobs until each change has a place in a file, and does there just what it should."""

    def __init__(self, jobs: Sequence[Job], selection: Selection) -> None:
        self._jobs = jobs
        self._selection = selection
        self._originals = Originals(selection)
        self._refused: dict[Manifest, str] = {}

    def revisions(self) -> list[Revision]:
        while True:
            for job in self._jobs:
                job.avoid(self._obstacle)
            edits = self._edits()
            refused = dict.fromkeys(self._disputed(edits), _DISPUTED)
            refused = refused or dict.fromkeys(uneditable(edits), SHARED_TEXT)
            if not refused:
                revisions = list(_revised(edits))
                refused = dict.fromkeys(self._misrendered(edits, revisions), _MISRENDERED)
                if not refused:
                    return revisions
            self._refused |= refused

    def _obstacle(self, resource: Resource) -> str | None:
        found = self._originals.find(resource)
        return found if isinstance(found, str) else self._refused.get(found)

    def _edits(self) -> _Edits:
        return {
            manifest: changes
            for job in self._jobs
            for resource, changes in job.repair.changes.items()
            if isinstance(manifest := self._originals.find(resource), Manifest)
        }

    def _disputed(self, edits: _Edits) -> Iterator[Manifest]:
        """Overlays share bases, links share their targets, and Applications may share a folder."""
        edited = {Path(manifest.file).resolve() for manifest in edits}
        for job in self._jobs if edits else ():
            for resource in job.application.case.resources:
                manifest = self._originals.find(resource) if place_of(resource)[0] in edited else None
                if isinstance(manifest, Manifest) and manifest in edits:
                    ours = job.repair.changes.get(resource, [])
                    if changed_body(manifest.body, ours) != changed_body(manifest.body, edits[manifest]):
                        yield manifest

    def _misrendered(self, edits: _Edits, revisions: Sequence[Revision]) -> Iterator[Manifest]:
        for job in self._jobs if edits else ():
            overlays: dict[Path, list[Resource]] = defaultdict(list)
            for resource in job.repair.case.resources:
                if overlay := overlay_of(resource):
                    overlays[overlay].append(resource)
            for overlay, expected in overlays.items():
                inputs = {path.resolve() for path in inputs_of(overlay)}
                touched = [revision for revision in revisions if revision.path in inputs]
                if touched and not renders_as(
                    overlay, expected, touched, self._selection.kustomize_arguments
                ):
                    yield from (manifest for manifest in edits if Path(manifest.file).resolve() in inputs)


def _revised(edits: _Edits) -> Iterator[Revision]:
    by_file: dict[str, _Edits] = defaultdict(dict)
    for manifest, changes in edits.items():
        by_file[manifest.file][manifest] = changes
    for file, ours in sorted(by_file.items()):
        path = Path(file).resolve()
        before = read_bytes(path)
        try:
            yield Revision(path, before, rewrite(before, ours))
        except RewriteError as error:
            raise WriteError(f"{file}: {error}") from None
