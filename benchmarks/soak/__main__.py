"""Runs each scenario against a server of its own, and exits 1 if any fails."""

import argparse
import resource
import sys
import time
import traceback

import uvloop

from benchmarks.soak.crowds import dense_reviews, large_reviews, stalled_clients
from benchmarks.soak.endurance import idle_connections, million_reviews
from benchmarks.soak.limits import MEMORY_LIMIT, require
from tests.faults.clients import memory
from tests.lab import Server

SCENARIOS = {
    scenario.__name__.replace("_", "-"): scenario
    for scenario in (large_reviews, dense_reviews, stalled_clients, idle_connections, million_reviews)
}
LOG_LINES_A_SECOND = 50


def run(scenario):
    with Server() as server:
        started = time.monotonic()
        result = uvloop.run(scenario(server))
        seconds, peak, lines = time.monotonic() - started, memory(server, "VmHWM"), len(server.logs)
        require(peak < MEMORY_LIMIT, f"a peak of {peak} MiB passes {MEMORY_LIMIT}")
        require("Traceback" not in server.output, f"the log has a traceback:\n{server.output[-2000:]}")
        require(lines < LOG_LINES_A_SECOND * (seconds + 10), f"{lines} log lines in {seconds:.0f} s")
    return f"{result}; peak {peak} MiB, {lines} log lines, {seconds:.0f} s"


def main():
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)}; all by default")
    names = parser.parse_args().scenarios or list(SCENARIOS)
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(sorted(unknown))}")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    failed = False
    for name in names:
        try:
            print(f"ok    {name}: {run(SCENARIOS[name])}", flush=True)
        except Exception:
            print(f"FAIL  {name}\n{traceback.format_exc()}", flush=True)
            failed = True
    return int(failed)


sys.exit(main())
