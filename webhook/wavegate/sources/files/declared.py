"""What the repository's own Application manifests say about its folders."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wavegate.model.fields import as_dict, as_list, as_text, dig
from wavegate.sources.files.helm import Release
from wavegate.sources.files.manifests import manifests_in, read_bytes
from wavegate.sources.files.problems import InputError
from wavegate.sources.files.walk import STDIN, Tree, absolute, shown
from wavegate.sources.selection import Identity

_API_VERSION = "argoproj.io/v1alpha1"


@dataclass(frozen=True, slots=True)
class Declared:
    """An Application whose one source is a folder of this repository."""

    folder: Path
    identity: Identity = field(default_factory=Identity)
    recurse: bool = False
    sync_options: tuple[str, ...] = ()
    release: Release = field(default_factory=Release)


def declared_in(tree: Tree) -> dict[Path, list[Declared]]:
    by_folder: dict[Path, list[Declared]] = {}
    for file in tree.files:
        for body in _applications(file):
            declared = _declared(body, _root_of(file, tree))
            if declared and declared not in by_folder.setdefault(declared.folder, []):
                by_folder[declared.folder].append(declared)
    return by_folder


def _applications(file: Path) -> Iterator[dict[str, Any]]:
    try:
        # Standard input and pipes can be read only once.
        data = read_bytes(file) if file != STDIN and file.is_file() else b""
        if _API_VERSION.encode() not in data or b"repoURL" not in data:
            return
        manifests, _ = manifests_in(shown(file), data, named=False)
    except (InputError, OSError):  # It is reported when the file is read for its own sake.
        return
    for manifest in manifests:
        if (manifest.body["apiVersion"], manifest.body["kind"]) == (_API_VERSION, "Application"):
            yield manifest.body


def _root_of(file: Path, tree: Tree) -> Path:
    """What an Application's path starts from: the top of the Git repository, else the folder being walked."""
    checkout = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    return checkout or next((folder for folder in tree.named if folder in file.parents), Path.cwd())


def _declared(body: dict[str, Any], root: Path) -> Declared | None:
    spec = as_dict(body.get("spec"))
    source, destination = as_dict(spec.get("source")), as_dict(spec.get("destination"))
    directory = as_dict(source.get("directory"))
    name, folder = as_text(body["metadata"].get("name")), absolute(root / as_text(source.get("path")))
    # Every repository has a ".", so that path is no sign that this one is meant.
    if not name or root not in folder.parents or directory.get("include") or directory.get("exclude"):
        return None
    return Declared(
        folder=folder,
        identity=Identity(
            name=name,
            project=as_text(spec.get("project")) or None,
            namespace=as_text(destination.get("namespace")) or None,
            cluster=as_text(destination.get("name") or destination.get("server")) or None,
            repo_url=as_text(source.get("repoURL")) or None,
        ),
        recurse=directory.get("recurse") is True,
        sync_options=tuple(map(as_text, as_list(dig(spec, "syncPolicy", "syncOptions")))),
        release=_release(as_dict(source.get("helm")), folder, root),
    )


def _release(helm: dict[str, Any], folder: Path, root: Path) -> Release:
    names = map(as_text, as_list(helm.get("valueFiles")))
    files = [root / name[1:] if name.startswith("/") else folder / name for name in names]
    if helm.get("ignoreMissingValueFiles"):
        files = [file for file in files if file.exists()]
    values = helm.get("valuesObject")
    return Release(
        name=as_text(helm.get("releaseName")) or None,
        value_files=tuple(files),
        values=json.dumps(values) if values else as_text(helm.get("values")),
        arguments=tuple(_setting(item) for item in as_list(helm.get("parameters")) if dig(item, "name")),
    )


def _setting(parameter: dict[str, Any]) -> str:
    value = as_text(parameter.get("value"))
    if not (value.startswith("{") and value.endswith("}")):  # Outside a {list}, a comma would end the value.
        value = value.replace("\\,", ",").replace(",", "\\,")
    return f"{'--set-string' if parameter.get('forceString') else '--set'}={parameter['name']}={value}"
