#!/usr/bin/env python3
"""Measures Driftgate beside a real API server and kubectl, in one run on loopback.

Prints a Markdown table, and exits 1 if a target is missed. Needs Linux, cargo, wrk and
Postgres; scripts/kube brings the Kubernetes programs.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from benchmark.programs import ROOT, BenchmarkError, build
from benchmark.rows import MEASUREMENTS, NEED_API_SERVER, NEED_WRK
from benchmark.runs import RUNS
from benchmark.setting import Setting

# Marks the second run of this script, so that load never goes to a server it did not start.
BESIDE_API_SERVER = "--beside-api-server"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=MEASUREMENTS, help="run this measurement; may repeat")
    add("--keep", type=Path, metavar="FOLDER", help="write the inputs here and leave them")
    add("--binary", type=Path, help="measure this driftgate instead of building one")
    add("--bare", type=Path, help="with --binary: a build of benches/bare.rs, for its row")
    add("--profile", default="dist", help="the Cargo profile to build (default: dist)")
    add("--clusters", type=int, default=300, help="clusters in the plan (default: 300)")
    add("--seconds", type=int, default=3, help="length of each run of a load (default: 3)")
    add(BESIDE_API_SERVER, action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def hardware() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores ({models[0] if models else os.uname().machine})"


def report(setting: Setting, names: list[str]) -> bool:
    print(f"On {hardware()}, shared by the servers and their clients.")
    print(f"Each figure is the median of {RUNS} runs.\n")
    print("| work | Driftgate | against | result | target | met |\n|---|--:|---|--:|---|---|")
    all_met = True
    for name in names:
        for row in MEASUREMENTS[name](setting):
            cells = [row.work, row.ours, row.against, row.result, row.target]
            verdict = "yes" if row.met else "**no**"
            print("|", " | ".join([*cells, verdict if row.target else ""]), "|", flush=True)
            all_met &= row.met
    return all_met


def main() -> int:
    options = arguments()
    names = [name for name in MEASUREMENTS if name in (options.only or MEASUREMENTS)]
    if NEED_WRK.intersection(names) and not shutil.which("wrk"):
        raise BenchmarkError("wrk is not installed")
    built = {} if options.binary else build(options.profile)
    binary = (options.binary or built["driftgate"]).resolve()
    bare = options.bare.resolve() if options.bare else built.get("bare")

    if NEED_API_SERVER.intersection(names) and not options.beside_api_server:
        kube = str(ROOT / "scripts/kube")
        again = [sys.executable, *sys.argv, f"--binary={binary}"]
        again += [f"--bare={bare}"] if bare else []
        os.execv(kube, [kube, *again, BESIDE_API_SERVER])

    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        setting = Setting(binary, bare, folder, options.clusters, options.seconds)
        return 0 if report(setting, names) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
