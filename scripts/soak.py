#!/usr/bin/env python3
"""Overloads the dist build on loopback with large plans and bodies over the limit.

Fails unless every request gets its answer or a clear refusal, and the service stays under 1 GiB.
"""

import argparse
import gzip
import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from benchmark.inputs import Fleet
from benchmark.programs import ROOT, Server, serve

MEMORY_CAP = 1 << 30
OVER_THE_LIMIT = 70 << 20


def client(server: Server, requests: dict[str, bytes], seed: int, until: float) -> Counter[str]:
    random, outcomes = Random(seed), Counter[str]()
    while time.monotonic() < until and server.peak_memory() < MEMORY_CAP:
        name = random.choice(list(requests))
        try:
            status, answer = server.call("/v1/plan", requests[name])
            outcomes[f"{name}: {status} {'' if status == 200 else json.loads(answer)['code']}"] += 1
        except OSError as error:
            outcomes[f"{name}: {error!r}"] += 1
        time.sleep(random.random())
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/dist/driftgate")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    fleet = Fleet()
    large = json.dumps(fleet.request(300)).encode()
    requests = {
        "300 clusters": large,
        "300 clusters, gzipped": gzip.compress(large),
        "1,200 clusters": json.dumps(fleet.request(1200)).encode(),
        "over the limit": b" " * OVER_THE_LIMIT,
        "over the limit, gzipped": gzip.compress(b" " * OVER_THE_LIMIT),
    }
    with serve(
        lambda address: [options.binary, "--listen", address, "--database-url=sqlite::memory:"]
    ) as server:
        until = time.monotonic() + options.seconds
        with ThreadPoolExecutor(options.clients) as pool:
            each = pool.map(
                lambda seed: client(server, requests, seed, until), range(options.clients)
            )
            outcomes = sum(each, Counter[str]())
        peak, is_alive = server.peak_memory(), server.call("/healthz")[0] == 200
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:6} {outcome}")
    print(f"peak memory: {peak >> 20} MiB")
    answers = {outcome.split(": ", 1)[1].strip() for outcome in outcomes}
    is_clear = "200" in answers and answers <= {"200", "413 BodyTooLarge", "503 Overloaded"}
    return 0 if is_clear and is_alive and peak < MEMORY_CAP else 1


if __name__ == "__main__":
    sys.exit(main())
