"""Where the API server serves a kind."""

from collections.abc import Set
from typing import NamedTuple
from urllib.parse import quote

from wavegate.kube.client import ApiError, Cluster


class ApiResource(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    @property
    def group_kind(self) -> str:
        return f"{self.kind}.{self.api_version.rpartition('/')[0]}".rstrip(".")

    def path(self, namespace: str = "", name: str = "") -> str:
        parts = ["/apis" if "/" in self.api_version else "/api", self.api_version]
        if namespace and self.namespaced:
            parts += ["namespaces", quote(namespace, safe="")]
        return "/".join(filter(None, [*parts, self.plural, quote(name, safe="")]))


async def resources_of(
    cluster: Cluster, api_version: str, verbs: Set[str] = frozenset({"list"})
) -> list[ApiResource]:
    """The kinds of one group and version that take all of `verbs`."""
    listing = await cluster.get(f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}")
    return [
        ApiResource(api_version, item["kind"], item["name"], item["namespaced"])
        for item in listing.get("resources") or []
        if "/" not in item["name"] and verbs <= set(item.get("verbs") or [])
    ]


async def find_kind(cluster: Cluster, group_kind: str) -> ApiResource | None:
    """`Kind` or `Kind.group` in the best version that has it, or None if the cluster does not serve it."""
    kind, _, group = group_kind.partition(".")
    try:
        versions = (await cluster.get(f"/apis/{group}"))["versions"] if group else [{"groupVersion": "v1"}]
        for version in versions:
            for resource in await resources_of(cluster, version["groupVersion"]):
                if resource.kind == kind:
                    return resource
    except ApiError as error:
        if error.status != 404:
            raise
    return None
