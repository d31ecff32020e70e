"""Keeping the cluster's policy reports equal to the last audit's."""

import hashlib
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import msgspec

from wavegate.kube.client import ApiError, Cluster
from wavegate.kube.discovery import ApiResource, resources_of
from wavegate.server.audit.report_bodies import SOURCE, Body

log = logging.getLogger(__name__)

NAME = "wavegate"
_MANAGED_BY = "app.kubernetes.io/managed-by"
# Not under wavegate.io/, which would have the API server send every report to the webhook.
DIGEST, OMITTED = "audit.wavegate.io/digest", "audit.wavegate.io/omitted-results"

_APIS = {
    "openreports.io/v1alpha1": ("Report", "ClusterReport"),
    "wgpolicyk8s.io/v1alpha2": ("PolicyReport", "ClusterPolicyReport"),
}


class ReportWriter:
    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._unwritten = 0

    async def write(self, bodies: Mapping[str, Body]) -> int:
        """By namespace, in the first API that the cluster has. Returns how many writes failed."""
        with self._attempt("the report APIs"):
            for api_version, names in _APIS.items():
                kinds = [kind for kind in await self._served(api_version) if kind.kind in names]
                for kind in kinds:
                    wanted = {key: body for key, body in bodies.items() if bool(key) == kind.namespaced}
                    with self._attempt(kind.plural):
                        await self._reconcile(kind, wanted)
                if kinds:
                    bodies = {}  # What we wrote before the cluster had this API is stale.
        return self._unwritten

    async def _served(self, api_version: str) -> list[ApiResource]:
        try:
            return await resources_of(self._cluster, api_version)
        except ApiError as error:
            if error.status == 404:
                return []
            raise

    async def _reconcile(self, kind: ApiResource, wanted: Mapping[str, Body]) -> None:
        ours = {"labelSelector": f"{_MANAGED_BY}={SOURCE}", "fieldSelector": f"metadata.name={NAME}"}
        stored: dict[str, dict[str, Any]] = {}
        async for page in self._cluster.pages(kind.path(), ours, metadata_only=True):
            for data in page.items:
                metadata = msgspec.json.decode(data)["metadata"]
                stored[metadata.get("namespace", "")] = metadata
        for namespace in sorted({*stored, *wanted}):
            with self._attempt(kind.path(namespace, NAME)):
                if namespace in wanted:
                    await self._put(kind, namespace, wanted[namespace], stored.get(namespace))
                else:
                    await self._cluster.delete(kind.path(namespace, NAME))

    async def _put(
        self, kind: ApiResource, namespace: str, body: Body, stored: dict[str, Any] | None
    ) -> None:
        digest = hashlib.sha256(msgspec.json.encode(body)).hexdigest()[:32]
        if stored and stored.get("annotations", {}).get(DIGEST) == digest:
            return
        omitted = sum(body["summary"].values()) - len(body["results"])
        now = {"seconds": int(time.time()), "nanos": 0}
        report = {
            "apiVersion": kind.api_version,
            "kind": kind.kind,
            "metadata": {
                "name": NAME,
                "labels": {_MANAGED_BY: SOURCE},
                "annotations": {DIGEST: digest, OMITTED: str(omitted)},
            },
            "summary": body["summary"],
            "results": [row | {"timestamp": now} for row in body["results"]],
        }
        if stored:
            await self._cluster.patch(kind.path(namespace, NAME), report)
        else:
            await self._cluster.create(kind.path(namespace), report)

    @contextmanager
    def _attempt(self, what: str) -> Iterator[None]:
        """One report that cannot be written must not keep back the others."""
        try:
            yield
        except ApiError as error:
            if error.status != 404:  # The report or its namespace has just been deleted.
                self._unwritten += 1
                log.warning("cannot write a policy report", extra={"report": what, "error": str(error)})
