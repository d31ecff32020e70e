"""Where each key and value of a document stands in its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import yaml

from wavegate.yamlio import Document

# JSON may escape half a surrogate pair, which libyaml refuses. Only the length matters here.
_SURROGATE = re.compile(r"(?<=\\u)[dD][89a-fA-F]")


@dataclass(slots=True)
class Node:
    start: int
    """Of its anchor or tag, if it has one."""
    end: int
    column: int


@dataclass(slots=True)
class Scalar(Node):
    text: str
    style: str
    """Its opening quote, `|` or `>`; empty if it is plain."""


@dataclass(slots=True)
class Alias(Node):
    target: Node


class Entry(NamedTuple):
    key: Node
    value: Node

    def is_named(self, name: str) -> bool:
        return isinstance(self.key, Scalar) and self.key.text == name


@dataclass(slots=True)
class Collection(Node):
    is_flow: bool
    inside: int
    """Just past the opening bracket of a flow collection."""
    children: list[Node] = field(default_factory=list)


class Mapping(Collection):
    @property
    def entries(self) -> list[Entry]:
        return list(map(Entry, self.children[::2], self.children[1::2]))

    def entry(self, name: str) -> Entry | None:
        """Of two equal keys, Argo CD reads the last."""
        return next((entry for entry in reversed(self.entries) if entry.is_named(name)), None)


@lru_cache(maxsize=16)
def outline(document: Document) -> Node:
    """Positions count characters of `document.source`."""
    top = Collection(0, 0, 0, False, 0)
    open_collections: list[Collection] = [top]
    anchors: dict[str, Node] = {}
    for event in yaml.parse(_SURROGATE.sub("00", document.source), yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            _close(open_collections.pop(), event)
        elif isinstance(event, yaml.NodeEvent):
            node = _node(event, anchors)
            open_collections[-1].children.append(node)
            if event.anchor and not isinstance(node, Alias):
                anchors[event.anchor] = node
            if isinstance(node, Collection):
                open_collections.append(node)
    return top.children[0]


def _node(event: Any, anchors: dict[str, Node]) -> Node:
    place = event.start_mark.index, event.end_mark.index, event.start_mark.column
    if isinstance(event, yaml.ScalarEvent):
        return Scalar(*place, event.value, event.style or "")
    if isinstance(event, yaml.AliasEvent):
        return Alias(*place, anchors[event.anchor or ""])
    kind = Mapping if isinstance(event, yaml.MappingStartEvent) else Collection
    return kind(*place, event.flow_style, event.end_mark.index)


def _close(collection: Collection, event: Any) -> None:
    # A block's closing event lies past the comments that follow it, which belong to what comes next.
    collection.end = event.end_mark.index if collection.is_flow else collection.children[-1].end


def child(node: Node | None, part: str | int) -> Node | None:
    """The node that gives a field its value, wherever an alias or a merge key takes that from."""
    node = _resolved(node)
    if not isinstance(node, Mapping):
        return node.children[part] if isinstance(node, Collection) and isinstance(part, int) else None
    for entry in reversed(node.entries):
        if entry.is_named(str(part)):
            return entry.value
        if entry.is_named("<<"):
            merged = _resolved(entry.value)
            sources = merged.children if type(merged) is Collection else [entry.value]
            if found := next(filter(None, (child(source, part) for source in sources)), None):
                return found
    return None


def written_as(document: Document, path: Sequence[str | int]) -> str | None:
    """The characters of a scalar, before YAML takes them for a number."""
    node: Node | None = outline(document)
    for part in path:
        node = child(node, part)
    scalar = _resolved(node)
    return scalar.text if isinstance(scalar, Scalar) else None


def _resolved(node: Node | None) -> Node | None:
    return node.target if isinstance(node, Alias) else node
