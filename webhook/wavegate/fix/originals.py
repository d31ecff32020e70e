"""Finding the text that an object comes from, and whether that is ours to edit."""

from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from wavegate.fix.overlays import kustomization_in, overlay_of
from wavegate.model.annotations import SYNC_WAVE
from wavegate.model.fields import as_strings, dig
from wavegate.model.resource import Resource
from wavegate.sources.files import InputError, Manifest, Reason, read_manifests, shown, walk
from wavegate.sources.files.render import Rendered
from wavegate.sources.files.walk import CHART, KUSTOMIZATIONS
from wavegate.sources.selection import Selection

USE_THE_FILTER = "pass the rendered manifests through `wavegate fix -`"
_UNFINISHED = (Reason.TEMPLATE, Reason.PATCH, Reason.EXCLUDED)


class Originals:
    """Reads each file once, so that one `Manifest` stands for its text in every application that uses it."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._by_line = cache(self._read)
        self.find = cache(self._find)

    def _find(self, resource: Resource) -> Manifest | str:
        """The manifest to edit, or why there is none."""
        is_rendered = isinstance(resource.origin, Rendered)
        if is_rendered and not overlay_of(resource):
            return f"it comes from a Helm chart; {USE_THE_FILTER}"
        path, line = place_of(resource)
        if path.name in KUSTOMIZATIONS:
            return f"Kustomize generates or fetches it; {USE_THE_FILTER}"
        if isinstance(manifests := self._by_line(path), str):
            return manifests
        for manifest in manifests.get(line, ()):
            if _has_same_wave(manifest, resource) if is_rendered else manifest.body == resource.body:
                return manifest
        if is_rendered:
            return f"a kustomization sets its wave; change it there, or {USE_THE_FILTER}"
        return "its file was changed by something else"

    def _read(self, path: Path) -> dict[int, list[Manifest]] | str:
        if reason := self._reason_to_leave(path):
            return f"{shown(path)} {reason}"
        try:
            manifests, skipped = read_manifests(path, named=False)
        except InputError as error:
            return str(error)
        if unfinished := next((item for item in skipped if item.reason in _UNFINISHED), None):
            return f"its file is left alone ({unfinished.reason}: {unfinished})"
        if any("sops" in manifest.body for manifest in manifests):
            return f"{shown(path)} is signed by sops, and would no longer decrypt"
        by_line = defaultdict(list)
        for manifest in manifests:
            by_line[manifest.locate(())[1]].append(manifest)
        return by_line

    def _reason_to_leave(self, path: Path) -> str | None:
        if not path.is_file():
            return "is not a regular file"
        if path not in self._given:
            return "is not among the given paths, and others may use it"
        for folder in path.parents:
            if folder.name == "templates" and (folder.parent / CHART).exists():
                return f"is a Helm template; {USE_THE_FILTER}"
            if (overlay := kustomization_in(folder)) and path in overlay.patches:
                return "is a Kustomize patch"
        return None

    @cached_property
    def _given(self) -> set[Path]:
        """A link that a walk comes upon does not make its target one of them."""
        tree = walk(self._selection.paths, self._selection.exclude)
        named = set(tree.named)
        return {file.resolve() for file in tree.files if file in named or not file.is_symlink()}


def place_of(resource: Resource) -> tuple[Path, int]:
    """The real file, and the line, at which an object is written."""
    assert resource.origin
    file, line = resource.origin.locate(())
    return Path(file).resolve(), line


def _has_same_wave(source: Manifest, rendered: Resource) -> bool:
    wave = as_strings(dig(source.body, "metadata", "annotations")).get(SYNC_WAVE)
    return source.body["kind"] == rendered.ref.kind and wave == rendered.annotations.get(SYNC_WAVE)
