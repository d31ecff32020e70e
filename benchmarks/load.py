"""Two ways to load a server, flat out and at a steady rate. Both end the run at a wrong answer."""

import json
import shutil
import socket
import ssl
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http.client import HTTPSConnection
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.machine import LOAD_CORE, cpu_seconds, on_core
from benchmarks.samples import SERIAL, Sample
from benchmarks.servers import Target

CONNECTIONS = 8
FAULTY_EVERY = 1000
STEADY_RATE = 1000


class Throughput(NamedTuple):
    per_second: float
    cpu_microseconds: float
    """The server's, for one review."""

    @classmethod
    def median(cls, runs: Iterable["Throughput"]) -> "Throughput":
        return cls(*map(statistics.median, zip(*runs, strict=True)))


def flat_out(target: Target, sample: Sample, seconds: int) -> Throughput:
    wrk = shutil.which("wrk") or sys.exit("this benchmark needs wrk on PATH: apt install wrk")
    script = Path(__file__).with_suffix(".lua")
    with NamedTemporaryFile() as file, on_core(LOAD_CORE):
        file.write(b"\n".join([sample.bad, *sample.good]))
        file.flush()
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}", "--timeout=10", f"--script={script}"]
        arguments = [file.name, SERIAL, str(FAULTY_EVERY), str(target.judges)]
        before = cpu_seconds(target.pid)
        output = subprocess.check_output([wrk, *options, target.url, "--", *arguments], text=True)
        used = cpu_seconds(target.pid) - before
    answered, microseconds, failed = map(int, output.splitlines()[-1].split())
    if failed:
        sys.exit(f"{target.url} failed or misjudged {failed} of {answered} reviews")
    return Throughput(answered / microseconds * 1e6, used / answered * 1e6)


def steadily(target: Target, reviews: Iterator[bytes], per_second: int, seconds: float) -> list[float]:
    """The milliseconds that each of some good reviews takes.

    A review that has to wait for the one before is timed from when it was due, so a stall counts in full.
    """
    url, latencies = urlsplit(target.url), []
    trust = ssl.create_default_context(cafile=target.ca_file)
    with closing(HTTPSConnection(url.netloc, context=trust)) as connection:
        connection.connect()
        connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        started = time.perf_counter()
        for number, review in enumerate(islice(reviews, int(per_second * seconds))):
            due = started + number / per_second
            time.sleep(max(0, due - time.perf_counter()))
            connection.request(
                "POST", f"{url.path}?{url.query}", review, {"Content-Type": "application/json"}
            )
            answer = connection.getresponse()
            body = answer.read()
            latencies.append((time.perf_counter() - due) * 1000)
            if answer.status != 200 or (target.judges and not json.loads(body)["response"]["allowed"]):
                sys.exit(f"{target.url} did not allow a good review: {answer.status} {body!r}")
    return latencies


def percentiles(latencies: list[float]) -> tuple[float, float]:
    """The median and the 99th."""
    cuts = statistics.quantiles(latencies, n=100)
    return cuts[49], cuts[98]
