#!/usr/bin/env python3
"""Overloads the dist build on loopback, on Postgres and under a memory cap of 1 GiB.

A noisy tenant sends each kind of load in turn, and then all at once. A quiet tenant keeps working,
until at last it sends the same. Fails if the service dies, the quiet tenant is refused while it is
quiet, or an ordinary large plan never runs.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmark.postgres import postgres
from benchmark.programs import ROOT, Server, is_listening, serve
from overload.cap import check_capped, memory_cap
from overload.crowds import LARGE_PLAN, Crowd, keep_acting, noisy_crowds, quiet_crowd
from overload.inputs import LARGEST_FLEET
from overload.tenant import LEFT, OK, Tenant

MEMORY_CAP = 1 << 30
CLEAR_OUTCOMES = {OK, LEFT, "413 BodyTooLarge", "422 LimitExceeded", "503 Overloaded"}


def add_token(binary: Path, tenant: str, tokens_file: Path) -> str:
    flags = [f"--name={tenant}", f"--tenant={tenant}", "--scopes=decide,read,write"]
    made = subprocess.run([binary, "token", *flags], capture_output=True, text=True, check=True)
    with tokens_file.open("a") as file:
        file.write(made.stdout)
    return made.stderr.split()[-1]


@contextmanager
def two_tenants(binary: Path) -> Iterator[tuple[Tenant, Tenant]]:
    with ExitStack() as stack:
        tokens_file = Path(stack.enter_context(tempfile.TemporaryDirectory()), "tokens.yaml")
        noisy, quiet = (add_token(binary, name, tokens_file) for name in ["noisy", "quiet"])
        database = stack.enter_context(postgres())
        capped = stack.enter_context(memory_cap(MEMORY_CAP))
        flags = [f"--database-url={database.url()}", f"--tokens-file={tokens_file}"]
        server = stack.enter_context(serve(lambda at: [*capped, binary, f"--listen={at}", *flags]))
        check_capped(server.pid, MEMORY_CAP)
        yield Tenant(server, noisy), Tenant(server, quiet)


@contextmanager
def acting(crowd: Crowd, should_go_on: Callable[[], bool]) -> Iterator[None]:
    each = [clients for clients in crowd for _ in range(clients.number)]
    with ThreadPoolExecutor(max(1, len(each))) as pool:
        running = [pool.submit(keep_acting, clients, should_go_on) for clients in each]
        yield
        for client in running:
            client.result()


def stage(server: Server, name: str, noisy: Crowd, quiet: Crowd, seconds: int) -> None:
    """The quiet tenant goes on until the last noisy client has had its answer."""
    until, is_noisy = time.monotonic() + seconds, True
    with acting(quiet, lambda: is_noisy):
        try:
            with acting(noisy, lambda: time.monotonic() < until):
                pass
        finally:
            is_noisy = False
    if not is_listening(server.port):
        sys.exit(f"The service died under {name}.")
    print(f"{name}: peak memory so far {server.peak_memory() >> 20} MiB", flush=True)


def faults(noisy: Tenant, quiet: Tenant) -> Iterator[str]:
    for name, outcomes in quiet.outcomes.items():
        if set(outcomes) != {OK}:
            yield f"The quiet tenant was refused its {name}."
    for name, outcomes in noisy.outcomes.items():
        if unclear := set(outcomes) - CLEAR_OUTCOMES:
            yield f"{name} ended in {', '.join(unclear)}."
        if name in (LARGE_PLAN, LARGEST_FLEET) and OK not in outcomes:
            yield f"{name} never ran."


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/dist/driftgate")
    parser.add_argument("--seconds", type=int, default=60, help="for all the loads at once")
    parser.add_argument("--only", action="append", metavar="LOAD", help="may repeat")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    with two_tenants(options.binary) as (noisy, quiet):
        crowds, steady = noisy_crowds(noisy), quiet_crowd(quiet)
        if unknown := set(options.only or []) - set(crowds):
            parser.error(f"there is no load {unknown.pop()!r}; there are: {'; '.join(crowds)}")
        crowds = {name: crowds[name] for name in options.only or crowds}
        for name, crowd in crowds.items():
            stage(noisy.server, name, crowd, steady, options.seconds // 10 + 1)
        everyone = [clients for crowd in crowds.values() for clients in crowd]
        stage(noisy.server, "all at once", everyone, steady, options.seconds)
        # Only a second tenant can fill what one tenant has to leave free.
        second = noisy_crowds(Tenant(quiet.server, quiet.token))
        everyone += [clients for name in crowds for clients in second[name]]
        stage(noisy.server, "all at once from both tenants", everyone, [], options.seconds)

    found = list(faults(noisy, quiet))
    print("noisy tenant", *noisy.report(), "quiet tenant", *quiet.report(), *found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
