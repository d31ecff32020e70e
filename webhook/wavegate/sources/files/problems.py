"""Why some input was not judged."""

from dataclasses import dataclass
from enum import StrEnum


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    NOT_RENDERED = "could not be rendered"
    INCOMPLETE = "incomplete object"
    TEMPLATE = "template"
    ENCRYPTED = "encrypted"
    PATCH = "partial patch"
    NOT_KUBERNETES = "not a Kubernetes object"
    EMPTY = "empty"
    UNLISTED = "not listed in its kustomization"
    LIBRARY = "library chart or unused component"
    EXCLUDED = "excluded"
    HIDDEN = "hidden folder"
    FOLDER_LINK = "link to a folder"

    @property
    def is_failure(self) -> bool:
        """Whether manifests that Argo CD is meant to read may have gone unjudged."""
        return self in (Reason.UNREADABLE, Reason.NOT_RENDERED, Reason.INCOMPLETE)

    @property
    def may_hide_objects(self) -> bool:
        return self.is_failure or self in (Reason.TEMPLATE, Reason.ENCRYPTED)


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: Reason
    detail: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.detail or self.reason}"


class InputError(Exception):
    """Input that cannot be used. A walk notes it and goes on; for a path that the user named, it is fatal."""

    def __init__(self, path: str, reason: Reason, detail: str, line: int | None = None) -> None:
        self.skipped = Skipped(path, reason, detail, line)
        super().__init__(str(self.skipped))
