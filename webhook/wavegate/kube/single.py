"""Following one object by its name, which is all that RBAC then has to grant."""

from collections.abc import Callable
from typing import Any

import msgspec

from wavegate.kube.client import Cluster
from wavegate.kube.watch import Name, Watch


class WatchedObject:
    def __init__(self, cluster: Cluster, group_kind: str, name: Name, on_change: Callable[[], None]) -> None:
        self.body: dict[str, Any] | None = None
        self.watch = Watch(cluster, group_kind, self, only=name)
        self._name = name
        self._on_change = on_change

    def put(self, name: Name, data: msgspec.Raw) -> None:
        self.body = msgspec.json.decode(data)
        self._on_change()

    def drop(self, name: Name) -> None:
        self.body = None
        self._on_change()

    def names(self) -> list[Name]:
        return [self._name] if self.body else []
