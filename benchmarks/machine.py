"""Cores, what a process has used, and the tables that the benchmarks print. Linux only."""

import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, LOAD_CORE = _CORES[0], _CORES[-1]


@contextmanager
def on_core(core: int) -> Iterator[None]:
    """A process that is started in the block stays on this core."""
    if len(_CORES) < 2:
        sys.exit("this benchmark needs two cores: one for the server and one for the load")
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextmanager
def awake() -> Iterator[None]:
    """Keeps the cores from halting, as `idle=poll` does. A virtual one can take milliseconds to wake."""
    spin = [sys.executable, "-c", "import os\nwhile True: os.sched_yield()"]
    with ExitStack() as cleanup:
        for core in (SERVER_CORE, LOAD_CORE):
            spinner = cleanup.enter_context(subprocess.Popen(spin))
            cleanup.callback(spinner.kill)
            give_way(spinner.pid)
            os.sched_setaffinity(spinner.pid, {core})
        yield


def give_way(*pids: int) -> None:
    """From now on they run only on a core that is otherwise idle, so that they cannot delay the load."""
    for pid in pids:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))
            os.sched_setaffinity(int(thread.name), _CORES)


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mib(pid: int) -> float:
    """The most that has been resident. Zero for a process that has just ended."""
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()
    return int(peak[0]) / 2**10 if peak else 0


def describe() -> None:
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")


def table(subject: str, *figures: str) -> None:
    print()
    row(subject, *figures)
    row("---", *["--:"] * len(figures))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
