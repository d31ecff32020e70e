"""Fuzzes our parsers with atheris. An input that breaks one is printed, and the exit status is 1."""

import argparse
import multiprocessing
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["wavegate", "tests.properties"]):
    from tests.properties.parsers import SEEDS

TARGETS = {target.__name__.replace("_", "-"): target for target in SEEDS}


def fuzz(target, seconds, corpus):
    for number, seed in enumerate(SEEDS[target]):
        Path(corpus, f"seed-{number}").write_bytes(seed.encode())
    flags = [f"-max_total_time={seconds}", "-timeout=10", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *flags, f"-artifact_prefix={corpus}/", corpus], target)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"of {', '.join(TARGETS)}; all by default")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    failed = False
    for name in options.targets or TARGETS:
        with TemporaryDirectory() as corpus:
            # libFuzzer ends the process when it is done.
            arguments = TARGETS[name], options.seconds, corpus
            child = multiprocessing.get_context("fork").Process(target=fuzz, args=arguments)
            child.start()
            child.join()
            print(f"{'FAIL' if child.exitcode else 'ok  '}  {name}", flush=True)
            for found in (*Path(corpus).glob("crash-*"), *Path(corpus).glob("timeout-*")):
                print(f"      {found.read_bytes()!r}", flush=True)
        failed |= bool(child.exitcode)
    return int(failed)


sys.exit(main())
