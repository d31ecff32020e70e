"""The cluster's Applications, as the source of plans."""

from collections.abc import Iterable

import msgspec

from wavegate.kube.client import ApiError, Cluster
from wavegate.kube.discovery import ApiResource
from wavegate.kube.watch import Name, Watch
from wavegate.model.kinds import APPLICATION, CRD
from wavegate.model.resource import Resource
from wavegate.policy.context import Context
from wavegate.sources.application import Application, read_application
from wavegate.sources.application_state import ApplicationState

APPLICATIONS = ApiResource("argoproj.io/v1alpha1", "Application", "applications", namespaced=True)


class Applications:
    def __init__(self, cluster: Cluster, here: Context) -> None:
        self._cluster = cluster
        self._here = here
        self._by_name: dict[str, dict[str, ApplicationState]] = {}
        self._by_crd: dict[str, set[Name]] = {}
        self.watch = Watch(cluster, APPLICATION, self)

    def get(self, name: Name) -> ApplicationState | None:
        return self._by_name.get(name[1], {}).get(name[0])

    def find(self, resource: Resource, mark: str) -> ApplicationState | None:
        """The Application that the mark names. Argo CD does not mark a CRD, so the statuses are asked."""
        if not mark:
            owners = self._by_crd.get(resource.ref.name) if resource.group_kind == CRD else None
            return self.get(min(owners)) if owners else None
        namespace, _, name = mark.rpartition("_")
        named = self._by_name.get(name)
        if not named or namespace:
            return self.get((namespace, name))
        if (own := named.get(self._here.argocd_namespace or "")) is not None:
            return own
        # Nobody said which namespace is Argo CD's, or the cluster has more than one Argo CD.
        return max(
            named.values(), key=lambda state: (resource.ref in state.listed.slots, state.holds(resource))
        )

    async def read(self, state: ApplicationState) -> tuple[ApplicationState, Application] | None:
        """As the API server has it now, or None if it is gone. Raises ApiError."""
        name = state.namespace, state.name
        try:
            application = read_application(await self._cluster.read(APPLICATIONS.path(*name)))
        except msgspec.DecodeError as error:
            raise ApiError(0, f"Application {state.name} cannot be read: {error}") from error
        except ApiError as error:
            if error.status == 404:
                return None
            raise
        return self._state(name, application), application

    def put(self, name: Name, data: msgspec.Raw) -> None:
        before, state = self.get(name), self._state(name, read_application(data))
        self._by_name.setdefault(name[1], {})[name[0]] = state
        if before is None or before.listed is not state.listed:
            self._list_crds(name, before, state)

    def drop(self, name: Name) -> None:
        if before := self.get(name):
            self._list_crds(name, before, None)
            del self._by_name[name[1]][name[0]]
            if not self._by_name[name[1]]:
                del self._by_name[name[1]]

    def names(self) -> Iterable[Name]:
        return [(namespace, name) for name, named in self._by_name.items() for namespace in named]

    def _state(self, name: Name, application: Application) -> ApplicationState:
        return ApplicationState.of(application, application.context(self._here), self.get(name))

    def _list_crds(self, name: Name, before: ApplicationState | None, after: ApplicationState | None) -> None:
        for crd in _crds(before):
            self._by_crd[crd].discard(name)
            if not self._by_crd[crd]:
                del self._by_crd[crd]
        for crd in _crds(after):
            self._by_crd.setdefault(crd, set()).add(name)


def _crds(state: ApplicationState | None) -> set[str]:
    return {ref.name for ref in state.listed.of_kind("CustomResourceDefinition")} if state else set()
