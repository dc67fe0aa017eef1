"""The history on Postgres: latency as it grows, and evaluations beside pgbench."""

import http.client
import json
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from random import Random

from .postgres import Postgres, postgres, program
from .programs import BenchmarkError, Load, Row, Server, rate, run, serve
from .runs import medians

SMALL, LARGE = 1_000, 100_000
REVISIONS_EACH = 10
CALLS_PER_RUN = 80
CONNECTIONS = 8

# Copies of one watch that the service itself wrote, with their revisions spread through the feed.
FILL = """
INSERT INTO watches (tenant, name, present, revision, acknowledged_revision, hash, state_digest,
    definition_digest, snapshots, seen, changed_at, evaluated_at)
SELECT tenant, 'w' || lpad(n::text, 6, '0'), present, revision, acknowledged_revision, hash,
    state_digest, definition_digest, snapshots, seen, changed_at, evaluated_at
FROM watches, generate_series(0, {watches} - 1) n;
INSERT INTO revisions (tenant, watch, revision, hash, previous_hash, state_digest, changed_fields,
    labels, created_at, place)
SELECT tenant, 'w' || lpad(n::text, 6, '0'), revision, hash, previous_hash, md5(n || state_digest) || md5(hash),
    changed_fields, labels, 0, (revision - 1) * {watches} + n + 1
FROM revisions, generate_series(0, {watches} - 1) n ORDER BY revision, n;
DELETE FROM revisions WHERE watch = 'model';
INSERT INTO feeds (tenant, head) SELECT 'default', max(place) FROM revisions;
VACUUM ANALYZE;
CHECKPOINT;
"""


def evaluation(ready: int | str) -> str:
    web = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}
    request = {
        "resources": web | {"status": {"readyReplicas": ready}},
        "watchFields": ["status.readyReplicas"],
    }
    return json.dumps(request)


def service(binary: Path, server: Postgres, watches: int) -> AbstractContextManager[Server]:
    return serve(
        lambda address: [binary, "--listen", address, "--database-url", server.url(f"w{watches}")]
    )


def fill(binary: Path, server: Postgres, watches: int) -> None:
    server.sql(f"CREATE DATABASE w{watches}")
    with service(binary, server, watches) as driftgate:
        for ready in range(REVISIONS_EACH):
            driftgate.post("/v1/watches/model/evaluations", evaluation(ready).encode())
    server.sql(FILL.format(watches=watches), f"w{watches}")


Call = Callable[[Random, int], tuple[str, str | None]]
READS_THEN_WRITES: dict[str, Call] = {
    "100 watches by prefix": lambda r, n: (f"/v1/watches?prefix=w{r.randrange(n) // 100:04}", None),
    "a page of history": lambda r, n: (f"/v1/watches/w{r.randrange(n):06}/history", None),
    "a page of the feed": lambda r, n: (f"/v1/changes?cursor={r.randrange(9 * n)}-0-0", None),
    "an evaluation that changes": lambda r, n: (
        f"/v1/watches/w{r.randrange(n):06}/evaluations",
        evaluation(r.randrange(10**9)),
    ),
}


def median_ms(call: Call, random: Random, server: Server, watches: int) -> float:
    """One run: calls one after another, on one connection."""
    times = []
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        for _ in range(CALLS_PER_RUN):
            route, body = call(random, watches)
            start = time.perf_counter()
            connection.request("POST" if body else "GET", route, body.encode() if body else None)
            answer = connection.getresponse().read()
            times.append(time.perf_counter() - start)
            if b'"revision"' not in answer:
                raise BenchmarkError(f"{route} gave {answer[:300]!r}")
    return 1e3 * statistics.median(times)


def latency_rows(small: Server, large: Server) -> Iterator[Row]:
    random = Random(1)
    for work, call in READS_THEN_WRITES.items():
        few, many = medians(
            partial(median_ms, call, random, small, SMALL),
            partial(median_ms, call, random, large, LARGE),
        )
        yield Row(
            f"{work}, {LARGE * REVISIONS_EACH:,} revisions",
            f"{many:.2f} ms",
            f"a hundredth of that: {few:.2f} ms",
            f"{many / few:.2f}×",
            "under 2×",
            many < 2 * few,
        )


class Pgbench:
    """Updates of one row each, in a table with as many rows as there are watches."""

    def __init__(self, server: Postgres, folder: Path) -> None:
        server.sql(
            f"CREATE TABLE counters AS SELECT generate_series(1, {LARGE}) id, 0 n;"
            "ALTER TABLE counters ADD PRIMARY KEY (id); VACUUM ANALYZE counters"
        )
        script = folder / "update.sql"
        script.write_text(
            f"\\set id random(1, {LARGE})\nUPDATE counters SET n = n + 1 WHERE id = :id;\n"
        )
        self.arguments = ["-n", f"-c{CONNECTIONS}", f"-f{script}", server.url()]

    def rate(self, seconds: int) -> float:
        report = run([program("pgbench"), f"-T{seconds}", *self.arguments])
        return float(re.findall(r"tps = ([\d.]+)", report)[0])


def evaluation_rows(large: Server, pgbench: Pgbench, folder: Path, seconds: int) -> Iterator[Row]:
    # The load script puts a number in the place of each @. The unchanged go first, while all but
    # the few watches that `latency_rows` changed are as they were filled. Those few may say either.
    for work, ready, outcome in (
        ("evaluations that change nothing", REVISIONS_EACH - 1, 'changed"'),
        ("evaluations that change a watch", "@", '"changed"'),
    ):
        body = folder / "evaluation.json"
        body.write_text(evaluation(ready))
        load = Load(large.url("/v1/watches/w@/evaluations"), body, outcome, spread=LARGE)
        # Warms caches and pools.
        rate(load, 1, CONNECTIONS)
        pgbench.rate(1)
        ours, peer = medians(
            partial(rate, load, seconds, CONNECTIONS), partial(pgbench.rate, seconds)
        )
        yield Row(
            work,
            f"{ours:,.0f}/s",
            f"`pgbench`, one update each: {peer:,.0f}/s",
            f"{ours / peer:.2f}×",
            "at least ½",
            2 * ours >= peer,
        )


def measure(binary: Path, folder: Path, seconds: int) -> Iterator[Row]:
    with postgres() as server:
        fill(binary, server, SMALL)
        fill(binary, server, LARGE)
        with service(binary, server, SMALL) as small, service(binary, server, LARGE) as large:
            yield from latency_rows(small, large)
            yield from evaluation_rows(large, Pgbench(server, folder), folder, seconds)
