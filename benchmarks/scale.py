"""How start-up, memory and a review's cost grow with the number of Applications, and what churn costs."""

import argparse
import itertools
import time
from functools import partial

from benchmarks import agreement, load, servers, workload
from benchmarks.cluster import add_applications, churning, control_plane, store
from benchmarks.load import STEADY_RATE
from benchmarks.machine import LOAD_CORE, describe, give_way, on_core, peak_mib, row, table
from benchmarks.samples import DEPLOYMENT, SYNCING
from benchmarks.servers import Target
from tests.lab import ControlPlane

CHURN_RATE = 100


def grow(cluster: ControlPlane, sizes: list[int], rounds: int) -> None:
    table("Applications", "Ready s", "Idle MiB", "Peak MiB under load", "Review µs")
    for present, size in itertools.pairwise([0, *sorted(sizes)]):
        add_applications(cluster, range(present, size))
        started = time.perf_counter()
        with servers.wavegate(cluster) as server:
            ready = time.perf_counter() - started
            idle = server.metric("process_resident_memory_bytes") / 2**20
            agreement.require_plan(server)
            cost = load.Throughput.median(
                load.flat_out(Target.of(server), DEPLOYMENT, 3) for _ in range(rounds)
            )
            peak = peak_mib(server.process.pid)
        row(f"{size:,}", f"{ready:.1f}", f"{idle:.0f}", f"{peak:.0f}", f"{cost.cpu_microseconds:.0f}")


def time_churn(cluster: ControlPlane, applications: int, rounds: int) -> None:
    """Calm and churn alternate, so that whatever else the machine does falls on both."""
    calm, churned = [], []
    with servers.wavegate(cluster) as server:
        give_way(cluster.etcd.pid)
        give_way(cluster.apiserver.pid)
        measure = partial(load.steadily, Target.of(server), DEPLOYMENT.stream(), STEADY_RATE, seconds=5)
        for number in range(rounds):
            calm += measure()
            with churning(cluster, range(SYNCING, applications), CHURN_RATE):
                churned += measure()
            # The watch is in order, so a server that has this one has taken in all the churn.
            store(cluster, [workload.application(f"late-{number}", syncing=True)])
            agreement.require_plan(server, f"late-{number}")
    table(f"{STEADY_RATE:,} Deployments a second, {applications:,} Applications", "p50 ms", "p99 ms")
    for name, latencies in {"calm": calm, f"{CHURN_RATE} Application updates a second": churned}.items():
        row(name, *(f"{cut:.2f}" for cut in load.percentiles(latencies)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--applications", type=int, nargs="+", default=[50, 500, 5000], help="at least 50")
    parser.add_argument("--rounds", type=int, default=3, help="the median of this many is shown")
    options = parser.parse_args()

    describe()
    with on_core(LOAD_CORE), control_plane() as cluster:
        grow(cluster, options.applications, options.rounds)
        time_churn(cluster, max(options.applications), options.rounds)


if __name__ == "__main__":
    main()
