"""The labels of the cluster's namespaces, for `namespaceSelector`."""

from collections.abc import Iterable, Mapping

import msgspec

from wavegate.kube.client import METADATA, Cluster
from wavegate.kube.discovery import ApiResource
from wavegate.kube.watch import Name, Watch
from wavegate.model.json_body import JsonBody
from wavegate.model.kinds import NAMESPACE
from wavegate.model.resource import Resource

NAMESPACES = ApiResource("v1", NAMESPACE, "namespaces", namespaced=False)


class Namespaces:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._labels: dict[str, Mapping[str, str]] = {}
        self.watch = Watch(cluster, NAMESPACE, self, metadata_only=True)

    def labels(self, namespace: str) -> Mapping[str, str] | None:
        return self._labels.get(namespace)

    async def learn(self, namespace: str) -> None:
        """Fetch a namespace that is too new for the watch to have brought. Raises ApiError."""
        if namespace and namespace not in self._labels:
            data = await self._cluster.read(NAMESPACES.path(name=namespace), accept=METADATA)
            self._labels.setdefault(namespace, Resource(JsonBody.parse(data)).labels)

    def put(self, name: Name, data: msgspec.Raw) -> None:
        self._labels[name[1]] = Resource(JsonBody.parse(data)).labels

    def drop(self, name: Name) -> None:
        self._labels.pop(name[1], None)

    def names(self) -> Iterable[Name]:
        return [("", name) for name in self._labels]
