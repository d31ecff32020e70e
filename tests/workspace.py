"""Writing small repositories for the tests of the commands that read files."""

from pathlib import Path

import yaml

from wavegate.check import judging, planning
from wavegate.policy.loading import load_policies
from wavegate.sources.files import Repository
from wavegate.sources.selection import Selection

WAVE = "argocd.argoproj.io/sync-wave"
HOOK = "argocd.argoproj.io/hook"


def write(files):
    """Write each text, or bytes, at its path from the working folder."""
    for name, content in files.items():
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def document(api_version, kind, name, wave=None, annotations=None, namespace=None, **fields):
    """One YAML document, in which the wave is on line 7."""
    annotations = ({} if wave is None else {WAVE: str(wave)}) | (annotations or {})
    metadata = {"name": name, "annotations": annotations, "namespace": namespace}
    metadata = {key: value for key, value in metadata.items() if value}
    body = {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}
    return yaml.safe_dump(body, sort_keys=False, explicit_start=True)


def config_map(name, wave=None, **options):
    return document("v1", "ConfigMap", name, wave, **options)


def deployment(name, wave=None, reads=None, mounts=None, **options):
    """A Deployment that `reads` a ConfigMap and `mounts` a claim."""
    pod = {"containers": [{"name": "main", "envFrom": [{"configMapRef": {"name": reads}}] if reads else []}]}
    pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": mounts}}] if mounts else []
    return document("apps/v1", "Deployment", name, wave, spec={"template": {"spec": pod}}, **options)


def application(name, path, namespace="shop", **source):
    spec = {
        "project": "retail",
        "source": {"repoURL": "file:///repository", "path": path, **source},
        "destination": {"name": "in-cluster", "namespace": namespace},
    }
    return document("argoproj.io/v1alpha1", "Application", name, spec=spec)


def policy(**spec):
    return document("wavegate.io/v1alpha1", "WavePolicy", "team", spec=spec)


STALLING = deployment("web", 1, reads="settings") + config_map("settings", 2)
HOSTILE = '\x1b[2J\r\n::error::%0A <img src=x onerror=alert(1)></script>]]> "\u202e [a](b) {0} `x`'
"""Text that means something to a terminal, GitHub, HTML, XML, SARIF or Mermaid."""


def judge(*paths, policies=("baseline",), **options):
    return judging.check(_repository(paths), load_policies(policies), outlines=True, **options)


def plans(*paths, policies=("baseline",)):
    return planning.plan(_repository(paths), load_policies(policies))


def _repository(paths):
    return Repository(Selection([Path(path) for path in paths or ["."]]))
