"""A real API server full of Applications.

They are written straight to etcd, from where the API server lists and watches them as usual. A write through
the API costs it about 20 ms of CPU, so the one core that it has here could not take 100 a second.
"""

import base64
import json
import multiprocessing
import random
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks import workload
from benchmarks.machine import give_way
from benchmarks.samples import SYNCING
from tests.lab import ControlPlane, Tools, manifests
from tests.lab.manifests import Manifest


@contextmanager
def control_plane() -> Iterator[ControlPlane]:
    """It knows Applications and WavePolicies. No controller runs."""
    with (
        TemporaryDirectory() as folder,
        ControlPlane.running(Path(folder), Tools.install(), bare=True) as cluster,
    ):
        cluster.define(manifests.crd("Application", "argoproj.io"))
        cluster.define_wave_policies()
        cluster.namespace("argocd")
        yield cluster


def store(cluster: ControlPlane, applications: Iterable[Manifest]) -> None:
    with httpx.Client(base_url=cluster.etcd_url, timeout=40, trust_env=False) as etcd:
        for body in applications:
            key = f"/registry/argoproj.io/applications/argocd/{body['metadata']['name']}"
            entry = {"key": _base64(key), "value": _base64(json.dumps(body, separators=(",", ":")))}
            etcd.post("/v3/kv/put", json=entry).raise_for_status()


def _base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def add_applications(cluster: ControlPlane, numbers: range) -> None:
    """Each with a namespace of its own."""
    store(
        cluster, (workload.application(cluster.namespace(f"app-{n}"), syncing=n < SYNCING) for n in numbers)
    )


@contextmanager
def churning(cluster: ControlPlane, numbers: range, per_second: int, rates: list[float]) -> Iterator[None]:
    """Starts syncs of new commits during the block, which changes every line of a status.

    The rate that was reached joins `rates`.
    """
    fork = multiprocessing.get_context("fork")
    stop, written, started = fork.Event(), fork.Value("i"), time.monotonic()

    def updates() -> Iterator[Manifest]:
        for number in cycle(random.sample(numbers, len(numbers))):
            if stop.wait(max(0, started + written.value / per_second - time.monotonic())):
                return
            yield workload.application(f"app-{number}", syncing=True, generation=time.time_ns())
            written.value += 1

    writer = fork.Process(target=store, args=(cluster, updates()))
    writer.start()
    give_way(writer.pid)
    try:
        yield
        rates.append(written.value / (time.monotonic() - started))
    finally:
        stop.set()
        writer.join()
    if writer.exitcode:
        sys.exit("the churn ended early")
