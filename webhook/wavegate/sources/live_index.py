"""Feeds the index from watches of the cluster's objects. It reads metadata only."""

import asyncio
from collections.abc import Callable, Iterable

import msgspec

from wavegate.kube.client import Cluster
from wavegate.kube.watch import Name, Watch, name_of
from wavegate.model.json_body import JsonBody
from wavegate.model.plan import Plan
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.tracking import Group
from wavegate.sources.index import Index

Classify = Callable[[Resource], tuple[Resource, Group | None]]
"""Gives a live object as its manifest has it, and the group to index it under."""


class LiveIndex:
    def __init__(self, cluster: Cluster, kinds: Iterable[str], index: Index, classify: Classify) -> None:
        self._cluster = cluster
        self._classify = classify
        self.watches = [
            Watch(cluster, kind, _Kind(kind, index, classify), metadata_only=True)
            for kind in dict.fromkeys(kinds)
        ]

    async def read(self, group: Group, namespaces: Iterable[str]) -> Plan:
        """A group's plan as the API server has it now, whatever the watches have seen. Raises ApiError."""
        fresh = Index()
        reads = [
            self._read(watch, namespace, fresh) for namespace in set(namespaces) for watch in self.watches
        ]
        for failure in await asyncio.gather(*reads, return_exceptions=True):
            if failure:
                raise failure
        return fresh.plan(group)

    async def _read(self, watch: Watch, namespace: str, index: Index) -> None:
        if watch.resource is None or watch.resource.namespaced != bool(namespace):
            return
        mirror = _Kind(watch.group_kind, index, self._classify)
        async for page in self._cluster.pages(watch.resource.path(namespace), metadata_only=True):
            for data in page.items:
                mirror.put(name_of(data), data)


class _Kind:
    def __init__(self, group_kind: str, index: Index, classify: Classify) -> None:
        self._group_kind = group_kind
        self._index = index
        self._classify = classify

    def put(self, name: Name, data: msgspec.Raw) -> None:
        kind, _, group = self._group_kind.partition(".")
        # Only the group of `apiVersion` is ever read.
        resource = Resource(JsonBody.parse(data, kind=kind, apiVersion=f"{group}/"))
        self._index.put(*self._classify(resource))

    def drop(self, name: Name) -> None:
        self._index.drop(Ref.of(self._group_kind, *name))

    def names(self) -> Iterable[Name]:
        return [(ref.namespace, ref.name) for ref in self._index if ref.group_kind == self._group_kind]
