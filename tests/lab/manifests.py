"""The smallest objects that an API server accepts, with Argo CD's annotations as keyword arguments."""

import json
import uuid
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

Manifest = dict[str, Any]

WAVE = "argocd.argoproj.io/sync-wave"
HOOK = "argocd.argoproj.io/hook"
DEPENDS_ON = "wavegate.io/depends-on"


class Metadata(TypedDict, total=False):
    namespace: str
    wave: int | str
    hook: str
    depends_on: str
    annotations: dict[str, str]
    labels: dict[str, str]


def dump(documents: Iterable[Manifest | str]) -> str:
    """Join objects and YAML text into one stream. Objects go as JSON: Argo CD reads a plain 1e2 as 100."""
    texts = (each if isinstance(each, str) else json.dumps(each, indent=2) for each in documents)
    return "".join(f"---\n{text}\n" for text in texts)


def manifest(api_version: str, kind: str, name: str, **given: Unpack[Metadata]) -> Manifest:
    marks = {WAVE: given.get("wave"), HOOK: given.get("hook"), DEPENDS_ON: given.get("depends_on")}
    annotations = {key: str(value) for key, value in marks.items() if value is not None}
    metadata = {
        "name": name,
        "namespace": given.get("namespace"),
        "labels": given.get("labels"),
        "annotations": annotations | given.get("annotations", {}),
    }
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}}


def namespace(name: str, **given: Unpack[Metadata]) -> Manifest:
    return manifest("v1", "Namespace", name, **given)


def config_map(name: str, data: dict[str, str] | None = None, **given: Unpack[Metadata]) -> Manifest:
    return manifest("v1", "ConfigMap", name, **given) | {"data": data or {"key": "value"}}


def secret(name: str, data: dict[str, str] | None = None, **given: Unpack[Metadata]) -> Manifest:
    return manifest("v1", "Secret", name, **given) | {"stringData": data or {"key": "value"}}


def service_account(name: str, **given: Unpack[Metadata]) -> Manifest:
    return manifest("v1", "ServiceAccount", name, **given)


def deployment(name: str, *, config: str = "", account: str = "", **given: Unpack[Metadata]) -> Manifest:
    """A Deployment that reads the ConfigMap `config` and runs as the ServiceAccount `account`."""
    template = {"metadata": {"labels": {"app": name}}, "spec": _pod_spec(config, account)}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return manifest("apps/v1", "Deployment", name, **given) | {"spec": spec}


def job(name: str, *, config: str = "", account: str = "", **given: Unpack[Metadata]) -> Manifest:
    template = {"spec": _pod_spec(config, account) | {"restartPolicy": "Never"}}
    return manifest("batch/v1", "Job", name, **given) | {"spec": {"template": template}}


def crd(kind: str, group: str, **given: Unpack[Metadata]) -> Manifest:
    """A namespaced, schemaless kind in version v1alpha1, with no status subresource."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
    }
    definition = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", **given)
    return definition | {"spec": spec}


def wave_policy(name: str, **spec: object) -> Manifest:
    return manifest("wavegate.io/v1alpha1", "WavePolicy", name) | {"spec": spec}


def review(new: Manifest, old: Manifest | None = None, **request: object) -> Manifest:
    """The AdmissionReview for creating `new`, or for updating `old` to it."""
    group, _, version = new["apiVersion"].rpartition("/")
    return {
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": str(uuid.uuid4()),
            "kind": {"group": group, "version": version, "kind": new["kind"]},
            "resource": {"group": group, "version": version, "resource": f"{new['kind'].lower()}s"},
            "name": new["metadata"].get("name", ""),
            "namespace": new["metadata"].get("namespace", ""),
            "operation": "UPDATE" if old else "CREATE",
            "userInfo": {"username": "admin"},
            "object": new,
            "oldObject": old,
            "dryRun": False,
            **request,
        },
    }


def _pod_spec(config: str, account: str) -> Manifest:
    container: Manifest = {"name": "main", "image": "registry.example.com/app:1.0"}
    if config:
        container["envFrom"] = [{"configMapRef": {"name": config}}]
    return {"containers": [container]} | ({"serviceAccountName": account} if account else {})
