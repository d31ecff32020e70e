"""Showing and writing new versions of files."""

import contextlib
import difflib
import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wavegate import yamlio
from wavegate.sources.files import shown
from wavegate.sources.files.walk import describe


class WriteError(Exception):
    pass


class Revision(NamedTuple):
    path: Path
    """With links resolved, so that writing it keeps them."""
    before: bytes
    after: bytes

    def diff(self) -> bytes:
        """A unified diff that `git apply` takes, unless the file is not UTF-8."""
        name = os.fsencode(shown(self.path).lstrip("/"))
        lines = difflib.diff_bytes(
            difflib.unified_diff, _lines(self.before), _lines(self.after), b"a/" + name, b"b/" + name
        )
        return b"".join(
            line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
        )


def _lines(data: bytes) -> list[bytes]:
    text = yamlio.decode(data)
    return io.BytesIO(data if text.encoding == "utf-8" else text.content.encode()).readlines()


def write(revisions: Sequence[Revision]) -> None:
    """Each file is replaced in one step, and none before all are ready, so a full disk changes none."""
    with contextlib.ExitStack() as cleanup:
        drafts = [cleanup.enter_context(_draft(revision)) for revision in revisions]
        for revision in revisions:
            with _explained(revision.path):
                if revision.path.read_bytes() != revision.before:
                    raise WriteError(f"{shown(revision.path)}: was changed by something else; run fix again")
        for draft, revision in zip(drafts, revisions, strict=True):
            with _explained(revision.path):
                draft.replace(revision.path)


@contextlib.contextmanager
def _draft(revision: Revision) -> Iterator[Path]:
    """The new version beside the old, with its mode and, where we may give it, its owner."""
    path = revision.path
    with _explained(path):
        descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".wavegate-", suffix=".tmp")
    try:
        with _explained(path), os.fdopen(descriptor, "wb") as file:
            file.write(revision.after)
            file.flush()
            os.fsync(descriptor)
            if hasattr(os, "fchown"):
                with contextlib.suppress(PermissionError):
                    os.fchown(descriptor, path.stat().st_uid, path.stat().st_gid)
            shutil.copymode(path, name)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"{shown(path)}: cannot be written: {describe(error, path)}") from None
