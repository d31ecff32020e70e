"""The parts of an Argo CD Application that tell what it syncs."""

import sys
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec import field

from wavegate.model.application import sources_of
from wavegate.model.fields import as_list, dig
from wavegate.model.plan import Slot
from wavegate.model.ref import Ref
from wavegate.model.schedule import ordinary
from wavegate.model.sync_options import FORCE
from wavegate.policy.context import Context

Sources = list[dict[str, Any]]

_IN_CLUSTER = ("https://kubernetes.default.svc", "in-cluster")


class Target(NamedTuple):
    """What a sync applies. Two are equal when they render the same manifests."""

    revisions: tuple[str, ...]
    parameters: int
    """A hash of the sources, without the revisions that they follow."""

    @classmethod
    def of(cls, revisions: Iterable[str], sources: Sources) -> "Target":
        kept = [_without_empty(source | {"targetRevision": None}) for source in sources]
        return cls(tuple(revisions), hash(msgspec.json.encode(kept, order="sorted")))


def _without_empty(node: Any) -> Any:
    """Argo CD's own copies of a source leave out empty fields. Among Helm values, `false` is a value."""
    if isinstance(node, dict):
        kept = ((key, item if key == "valuesObject" else _without_empty(item)) for key, item in node.items())
        return {key: value for key, value in kept if value}
    return [_without_empty(item) for item in node] if isinstance(node, list) else node


class _Part(msgspec.Struct, rename="camel", gc=False):
    pass


class Revisions(_Part):
    """Argo CD has one pair of fields for a single source, and another for several."""

    revision: str = ""
    revisions: list[str] | None = None
    source: dict[str, Any] | None = None
    sources: Sources | None = None

    def all_sources(self) -> Sources:
        return self.sources or ([self.source] if self.source and self.source.get("repoURL") else [])

    def all_revisions(self) -> list[str]:
        return self.revisions or [self.revision]

    def target(self) -> Target:
        return Target.of(self.all_revisions(), self.all_sources())


class Listed(_Part):
    """An object in a status, in a sync's result or in a selective sync."""

    group: str = ""
    version: str = ""
    kind: str = ""
    namespace: str = ""
    name: str = ""
    sync_wave: int = 0
    status: str = ""
    hook: bool = False
    requires_pruning: bool = False


class Method(_Part):
    force: bool = False


class Strategy(_Part):
    apply: Method | None = None
    hook: Method | None = None


class Sync(Revisions):
    sync_strategy: Strategy | None = None
    manifests: list[str] | None = None
    resources: list[Listed] | None = None
    sync_options: list[str] | None = None
    dry_run: bool = False

    @property
    def runs_hooks(self) -> bool:
        return not self.resources and (self.sync_strategy is None or self.sync_strategy.apply is None)


class Retry(_Part):
    limit: int = 0
    refresh: bool = False


class Operation(_Part):
    sync: Sync | None = None
    retry: Retry | None = None


class SyncResult(Revisions):
    resources: msgspec.Raw = msgspec.Raw(b"null")
    """Only the sync gate reads these, and they are as long as the application."""


class OperationState(_Part):
    phase: str = ""
    message: str = ""
    retry_count: int = 0
    operation: Operation | None = None
    sync_result: SyncResult | None = None


class Comparison(Revisions):
    status: str = ""
    compared_to: Revisions = field(default_factory=Revisions)

    def all_sources(self) -> Sources:
        return self.compared_to.all_sources()


class Status(_Part):
    sync: Comparison = field(default_factory=Comparison)
    resources: list[Listed] | None = None
    history: list[Revisions] | None = None
    operation_state: OperationState | None = None

    def whole_result(self) -> SyncResult | None:
        """The result of the latest operation, if that succeeded and was of everything, hooks included."""
        state = self.operation_state
        sync = state.operation.sync if state and state.operation else None
        if state is None or sync is None or state.phase != "Succeeded":
            return None
        return state.sync_result if sync.runs_hooks and not sync.dry_run else None


class Metadata(_Part):
    namespace: str = ""
    name: str = ""
    uid: str = ""
    deletion_timestamp: str | None = None


class Application(_Part):
    metadata: Metadata = field(default_factory=Metadata)
    spec: dict[str, Any] = field(default_factory=dict)
    operation: Operation | None = None
    status: Status = field(default_factory=Status)

    @property
    def sync(self) -> Sync | None:
        """The sync that has been asked for and has not ended."""
        return self.operation.sync if self.operation else None

    @property
    def deploys_here(self) -> bool:
        """Whether its destination is the cluster that holds it."""
        return any(dig(self.spec, "destination", key) in _IN_CLUSTER for key in ("server", "name"))

    def context(self, here: Context) -> Context:
        """`here` is the context of the cluster that holds the Application."""
        local = self.deploys_here
        return Context.of_application(
            here.name_application(self.metadata.namespace, self.metadata.name),
            self.spec,
            aliases=(*_IN_CLUSTER, *(here.clusters or ())) if local else (),
            namespace_labels=here.namespace_labels if local else None,
            argocd_namespace=here.argocd_namespace,
        )

    def sources_to_sync(self, sync: Sync) -> Sources:
        # Under `sourceHydrator` the spec has no source, and Argo CD derives the one that it compares.
        return sync.all_sources() or sources_of(self.spec) or self.status.sync.all_sources()

    def sync_options(self) -> list[str]:
        if self.sync:
            strategy = self.sync.sync_strategy
            method = (strategy.apply or strategy.hook) if strategy else None
            return [*(self.sync.sync_options or ()), *([FORCE] if method and method.force else ())]
        return [
            item for item in as_list(dig(self.spec, "syncPolicy", "syncOptions")) if isinstance(item, str)
        ]

    def slots(self) -> dict[Ref, Slot]:
        """The objects that the status says a sync would apply.

        A hook is listed with no phase, an object awaiting pruning with no wave, and a Skip object with no
        status, so these are left out.
        """
        intern = sys.intern
        return {
            Ref(intern(item.group), intern(item.kind), intern(item.namespace), item.name): _slot(
                item.sync_wave, item.status == "Synced"
            )
            for item in self.status.resources or ()
            if item.status and not item.hook and not item.requires_pruning
        }


@lru_cache(maxsize=4096)
def _slot(wave: int, synced: bool) -> Slot:
    return Slot(ordinary(wave), exists=synced, synced=synced)


read_application = msgspec.json.Decoder(Application).decode
