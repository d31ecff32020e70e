"""What the user asks to be read from files. It imports nothing heavy, since the options are made of it."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Grouping(StrEnum):
    """What counts as one application."""

    FOLDER = "folder"
    FILE = "file"
    PATH = "path"
    ALL = "all"


class Identity(NamedTuple):
    """What Argo CD knows an application by, and where it deploys it. None where nobody has said."""

    name: str | None = None
    project: str | None = None
    namespace: str | None = None
    cluster: str | None = None
    repo_url: str | None = None

    def over(self, other: "Identity") -> "Identity":
        return Identity(*(mine or theirs for mine, theirs in zip(self, other, strict=True)))


class Selection(NamedTuple):
    paths: Sequence[Path]
    exclude: Sequence[str] = ()
    grouping: Grouping = Grouping.FOLDER
    identity: Identity = Identity()
    """Overrides what the repository's Application manifests say."""
    helm_arguments: Sequence[str] = ()
    kustomize_arguments: Sequence[str] = ()
