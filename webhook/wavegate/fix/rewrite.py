"""Changing annotations in the bytes of a file, and proving that nothing else changed."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Mapping as Table
from dataclasses import replace
from typing import Any

from wavegate import yamlio
from wavegate.fix.change import Assign, Change, Rename, changed_body, replaced
from wavegate.fix.splices import Splice, Splicer, UneditableError
from wavegate.fix.syntax import Mapping, Node, child, outline
from wavegate.model.annotations import path_of
from wavegate.sources.files import Manifest
from wavegate.yamlio import Document

Edits = Table[Manifest, Sequence[Change]]

SHARED_TEXT = "this text cannot be changed alone, as when an anchor shares it; edit it by hand"

# `cat` leaves the marks of joined files at the start of a line. The reader drops them; they are kept here.
_INNER_MARK = re.compile("(?<=\n)\ufeff")


class RewriteError(Exception):
    """The text cannot be changed as planned."""


def uneditable(edits: Edits) -> set[Manifest]:
    """The objects whose text cannot take their changes, mostly because an anchor shares it with another."""
    refused: set[Manifest] = set()
    for document, together in _by_document(edits).items():
        if not _works(document, together):
            alone = {item for item, changes in together.items() if not _works(document, {item: changes})}
            refused |= alone or set(together)
    return refused


def rewrite(data: bytes, edits: Edits) -> bytes:
    """`data` with the changes made, once it is read back as the same documents with just those changes."""
    text = yamlio.decode(data)
    bare = _INNER_MARK.sub("", text.content)
    marks = [match.start() - count for count, match in enumerate(_INNER_MARK.finditer(text.content))]
    pending = _by_document(edits)
    planned = {(document.line, document.source): document for document in pending}
    splices, expected, offset = [], [], 0
    for document in yamlio.load(data):
        offset = bare.index(document.source, offset)
        ours = pending.pop(planned.get((document.line, document.source), document), {})
        expected.append(_expected(document, ours))
        for start, end, new in _splices(document, ours):
            first = offset + start + bisect_left(marks, offset + start + (start < end))
            splices.append(Splice(first, first + end - start, new))
        offset += len(document.source)
    if pending:
        raise RewriteError("it was changed by something else while fix was running")
    result = replace(text, content=_spliced(text.content, splices)).encode()
    if not _reads_as(result, expected):
        raise RewriteError("the edited text would not read back as intended")
    return result


def _by_document(edits: Edits) -> dict[Document, dict[Manifest, Sequence[Change]]]:
    documents: dict[Document, dict[Manifest, Sequence[Change]]] = defaultdict(dict)
    for manifest, changes in edits.items():
        documents[manifest.document][manifest] = changes
    return documents


def _works(document: Document, edits: Edits) -> bool:
    try:
        text = _spliced(document.source, _splices(document, edits))
    except UneditableError:
        return False
    return _reads_as(text.encode(), [_expected(document, edits)])


def _splices(document: Document, edits: Edits) -> Iterator[Splice]:
    splicer = Splicer(document.source)
    for manifest, changes in edits.items():
        body: Node | None = outline(document)
        for part in manifest.prefix:
            body = child(body, part)
        if not isinstance(body, Mapping):
            raise UneditableError
        renames, values = _net(changes)
        annotations = child(child(body, "metadata"), "annotations")
        for key, new_key in renames.items():
            if not (isinstance(annotations, Mapping) and (entry := annotations.entry(key))):
                raise UneditableError
            yield splicer.replace(entry.key, new_key)
        yield from (splicer.put(body, path_of(key), value) for key, value in values.items())


def _net(changes: Sequence[Change]) -> tuple[dict[str, str], dict[str, str]]:
    """The new name and the last value of each key, by the name that it has in the text."""
    written = {change.new_key: change.key for change in changes if isinstance(change, Rename)}
    values = {written.get(item.key, item.key): item.value for item in changes if isinstance(item, Assign)}
    return {key: new_key for new_key, key in written.items()}, values


def _spliced(text: str, splices: Iterable[Splice]) -> str:
    parts, position = [], 0
    for start, end, new in sorted(splices):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


def _expected(document: Document, edits: Edits) -> Any:
    value = document.value
    for manifest, changes in edits.items():
        value = replaced(value, manifest.prefix, changed_body(manifest.body, changes))
    return value


def _reads_as(data: bytes, expected: list[Any]) -> bool:
    try:
        return [document.value for document in yamlio.load(data)] == expected
    except yamlio.YamlError:
        return False
