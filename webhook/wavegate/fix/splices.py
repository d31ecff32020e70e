"""The smallest edits of a document's text that set or rename a key, in the style of what is around it.

They are proposals: `rewrite` reads the result back and refuses any that does something else as well.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from wavegate.fix.syntax import Alias, Collection, Entry, Mapping, Node, Scalar, child
from wavegate.yamlio.scalars import plain

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_WORDS = re.compile(r"[A-Za-z][\w./, -]*(?<! )")
_USUAL_INDENT = 2


class UneditableError(Exception):
    """The text has a shape in which this one value cannot be changed alone."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class Splicer:
    def __init__(self, source: str) -> None:
        self._source = source
        self._newline = match[0] if (match := _LINE_BREAK.search(source)) else "\n"

    def replace(self, node: Node, value: str) -> Splice:
        """Give a key or a value new text, keeping its anchor, its tag and its kind of quotes."""
        if not isinstance(node, Scalar):
            return Splice(node.start, node.end, json.dumps(value))
        properties = _PROPERTIES.match(self._source, node.start, node.end)
        start = properties.end() if properties else node.start
        if node.style in ("|", ">"):
            if (start := self._source.rfind(old := node.text.strip(), start, node.end)) < 0:
                raise UneditableError
            return Splice(start, start + len(old), value.strip())
        if node.style == "'":
            return Splice(start, node.end, "'{}'".format(value.replace("'", "''")))
        stays_plain = not node.style and _WORDS.fullmatch(value) and plain(value) == value
        return Splice(start, node.end, value if stays_plain else json.dumps(value))

    def put(self, parent: Mapping, path: Sequence[str], value: str, indent: int = _USUAL_INDENT) -> Splice:
        """Set the value at `path`, adding the mappings that lead to it. `indent` is the step to use."""
        entry = parent.entry(path[0])
        if entry is None or _is_overridden(entry, parent):
            return self._add(parent, path, value, indent)
        node, rest = entry.value, path[1:]
        if not rest:
            return self.replace(node, value)
        if isinstance(node, Mapping) and node.children:
            return self.put(node, rest, value, max(node.children[0].column - entry.key.column, 1))
        if isinstance(node, Mapping):
            return Splice(node.inside, node.inside, _flow(rest, value, _is_quoted(entry)))
        if isinstance(node, Alias):
            alias = self._source[node.start : node.end]
            return Splice(node.start, node.end, f"{{<<: {alias}, {_flow(rest, value, False)}}}")
        if node.start == node.end and not parent.is_flow:
            return self._below(node.end, _block(rest, value, entry.key.column + indent, indent))
        return Splice(node.start, node.end, f"{{{_flow(rest, value, _is_quoted(entry))}}}")

    def _add(self, parent: Mapping, path: Sequence[str], value: str, indent: int) -> Splice:
        first = parent.entries[0]
        if parent.is_flow:
            return self._add_in_flow(parent, path, value, indent)
        lines = _block(path, value, first.key.column, indent)
        if _ends_in_block_scalar(parent) and not self._is_line_start(parent.end):
            # A line break after the last line of the file would become part of that value.
            return self._below(first.key.start - first.key.column, lines)
        return self._below(parent.end, lines)

    def _add_in_flow(self, parent: Mapping, path: Sequence[str], value: str, indent: int) -> Splice:
        """In front, where no comma has to be added to another line, unless a merge key would override it."""
        first = parent.entries[0]
        start, entry = first.key.start, _flow(path, value, _is_quoted(first))
        if parent.entry("<<"):
            return Splice(parent.children[-1].end, parent.children[-1].end, f", {entry}")
        margin = self._source[start - first.key.column : start]
        if not margin.isspace():
            return Splice(start, start, f"{entry}, ")
        if len(path) > 1:
            inner = f"{margin}{margin[0] * indent}{_flow(path[1:], value, _is_quoted(first))}"
            entry = self._newline.join((f"{entry.partition('{')[0]}{{", inner, f"{margin}}}"))
        return Splice(start, start, f"{entry},{self._newline}{margin}")

    def _below(self, position: int, lines: list[str]) -> Splice:
        """Insert whole lines at the first start of a line from `position` on."""
        text = self._newline.join(lines)
        if self._is_line_start(position):
            return Splice(position, position, text + self._newline)
        line_break = _LINE_BREAK.search(self._source, position)
        end = line_break.start() if line_break else len(self._source)
        return Splice(end, end, self._newline + text)

    def _is_line_start(self, position: int) -> bool:
        return self._source[position - 1] in "\r\n"


def _block(path: Sequence[str], value: str, column: int, indent: int) -> list[str]:
    lines = [f"{' ' * (column + depth * indent)}{key}:" for depth, key in enumerate(path)]
    lines[-1] += f" {json.dumps(value)}"
    return lines


def _flow(path: Sequence[str], value: str, quoted: bool) -> str:
    inner = f"{{{_flow(path[1:], value, quoted)}}}" if path[1:] else json.dumps(value)
    return f"{json.dumps(path[0]) if quoted else path[0]}: {inner}"


def _is_quoted(entry: Entry) -> bool:
    """As the keys of JSON are."""
    return isinstance(entry.key, Scalar) and entry.key.style == '"'


def _is_overridden(entry: Entry, parent: Mapping) -> bool:
    """Whether a merge key further down gives the key another value, as it does in Argo CD's reader."""
    return isinstance(entry.key, Scalar) and child(parent, entry.key.text) is not entry.value


def _ends_in_block_scalar(node: Node) -> bool:
    while isinstance(node, Collection) and not node.is_flow:
        node = node.children[-1]
    return isinstance(node, Scalar) and node.style in ("|", ">")
