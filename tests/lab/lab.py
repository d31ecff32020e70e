"""A control plane with Argo CD on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tests.lab.argocd import ArgoCD
from tests.lab.controlplane import ControlPlane
from tests.lab.tools import Tools


@dataclass(frozen=True)
class Lab:
    cluster: ControlPlane
    argocd: ArgoCD

    @classmethod
    @contextmanager
    def running(cls, folder: Path, tools: Tools) -> Iterator[Self]:
        with ControlPlane.running(folder, tools) as cluster:
            yield cls(cluster, ArgoCD(cluster))
