"""The history on Postgres: latency as it grows, and evaluations beside pgbench."""

import http.client
import json
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from random import Random

from .postgres import Postgres, postgres, program
from .programs import BenchmarkError, Load, Row, Server, run, serve, wrk

SMALL, LARGE = 1_000, 100_000
REVISIONS_EACH = 10
SAMPLES = 400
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


def median_ms(call: Call, services: dict[int, Server]) -> list[float]:
    """For each size. They take turns, so that both meet the same noise."""
    random = Random(1)
    times: dict[int, list[float]] = {watches: [] for watches in services}
    connections = {n: http.client.HTTPConnection("127.0.0.1", s.port) for n, s in services.items()}
    for _ in range(SAMPLES):
        for watches, connection in connections.items():
            route, body = call(random, watches)
            start = time.perf_counter()
            connection.request("POST" if body else "GET", route, body.encode() if body else None)
            answer = connection.getresponse().read()
            times[watches].append(time.perf_counter() - start)
            if b'"revision"' not in answer:
                raise BenchmarkError(f"{route} gave {answer[:300]!r}")
    for connection in connections.values():
        connection.close()
    return [1e3 * statistics.median(samples) for samples in times.values()]


def pgbench_rate(server: Postgres, folder: Path, seconds: int) -> float:
    server.sql(
        f"CREATE TABLE counters AS SELECT generate_series(1, {LARGE}) id, 0 n; ALTER TABLE counters ADD PRIMARY KEY (id); VACUUM ANALYZE counters"
    )
    script = folder / "update.sql"
    script.write_text(
        f"\\set id random(1, {LARGE})\nUPDATE counters SET n = n + 1 WHERE id = :id;\n"
    )
    command: list[str | Path] = [
        program("pgbench"),
        "-n",
        f"-c{CONNECTIONS}",
        f"-f{script}",
        server.url(),
    ]
    run([*command, "-T1"])
    return float(re.findall(r"tps = ([\d.]+)", run([*command, f"-T{seconds}"]))[0])


def measure(binary: Path, folder: Path, seconds: int) -> Iterator[Row]:
    with postgres() as server:
        fill(binary, server, SMALL)
        fill(binary, server, LARGE)
        with service(binary, server, SMALL) as small, service(binary, server, LARGE) as large:
            for work, call in READS_THEN_WRITES.items():
                few, many = median_ms(call, {SMALL: small, LARGE: large})
                against = f"a hundredth of that: {few:.2f} ms"
                yield Row(
                    f"{work}, 1,000,000 revisions",
                    f"{many:.2f} ms",
                    against,
                    f"{many / few:.2f}×",
                    "under 2×",
                    many < 2 * few,
                )

            updates = pgbench_rate(server, folder, seconds)
            # The load script puts a number in the place of each @.
            for work, ready, outcome in (
                ("unchanged", REVISIONS_EACH - 1, 'changed"'),
                ("changed", "@", '"changed"'),
            ):
                body = folder / "evaluation.json"
                body.write_text(evaluation(ready))
                load = Load(large.url("/v1/watches/w@/evaluations"), body, outcome, spread=LARGE)
                wrk(load, 1)
                rate = wrk(load, seconds, CONNECTIONS).per_second
                against = f"`pgbench`, one update each: {updates:,.0f}/s"
                yield Row(
                    f"evaluations, {work}",
                    f"{rate:,.0f}/s",
                    against,
                    f"{rate / updates:.2f}×",
                    "at least ½",
                    2 * rate >= updates,
                )
