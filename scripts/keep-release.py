#!/usr/bin/env python3
"""Keeps databases written by this build in tests/released/VERSION, for every later one to open.

cargo build && scripts/keep-release.py
"""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmark.postgres import postgres, program
from benchmark.programs import ROOT, Server, run, serve
from oracle.api import Json

BINARY = ROOT / "target/debug/driftgate"


def request(replicas: int, password: str, **more: Json) -> Json:
    metadata = {"name": "web", "uid": "u-1", "resourceVersion": str(replicas)}
    web = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {"replicas": replicas},
    }
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "db"},
        "stringData": {"password": password},
    }
    return {"resources": [web, secret], "watchFields": ["spec", "stringData"]} | more


def call(server: Server, route: str, body: Json = None, key: str = "") -> Json:
    text = None if body is None else json.dumps(body)
    answer = server.call(route, text.encode() if text else None, {"Idempotency-Key": key})[1]
    return {"route": route, "body": text, "key": key, "answer": json.loads(answer)}


def keep(url: str, save: Callable[[], object], calls_file: Path) -> None:
    """Writes a history, saves the database, and then notes what it answers."""
    web, gone, leased = (f"/v1/watches/{name}/evaluations" for name in ("web", "gone", "leased"))
    with serve(lambda address: [BINARY, "--listen", address, "--database-url", url]) as server:
        call(server, web, request(1, "one", labels={"commit": "é\0"}))
        cursor = call(server, "/v1/changes")["answer"]["next"]
        repeated = call(server, web, request(2, "two", observedAt="2026-01-01T00:00:00Z"), "key")
        call(server, gone, request(1, "one"))
        server.call("/v1/watches/gone", method="DELETE")
        lease = call(server, leased, request(1, "one", leaseSeconds=60))["answer"]["lease"]
        save()
        reads = ["/v1/watches", "/v1/watches/web/history", f"/v1/changes?cursor={cursor}"]
        calls = [
            *(call(server, route) for route in reads),
            repeated,
            call(server, web, request(2, "two")),
            call(server, web, request(1, "one")),
            call(server, web, request(3, "two", observedAt="2025-01-01T00:00:00Z")),
            call(server, web, request(1, "one", force=True)),
            call(server, gone, request(1, "one")),
            call(
                server,
                "/v1/watches/leased/acknowledgements",
                {"lease": lease, "result": "succeeded"},
            ),
        ]
    calls_file.write_text("[\n" + ",\n".join(map(json.dumps, calls)) + "\n]\n")


def main() -> None:
    folder = ROOT / "tests/released" / run([BINARY, "--version"]).split()[1]
    folder.mkdir(parents=True)  # A release that is kept already is never written again.
    with tempfile.TemporaryDirectory() as scratch:

        def copy() -> None:
            with closing(sqlite3.connect(f"{scratch}/live.db")) as live:
                live.execute("VACUUM INTO ?", [f"{scratch}/copy.db"])
            shutil.copy(f"{scratch}/copy.db", folder / "history.db")

        keep(f"sqlite://{scratch}/live.db", copy, folder / "sqlite.json")
    with postgres() as server:

        def dump() -> None:
            lines = run([program("pg_dump"), "--inserts", "--no-owner", server.url()]).splitlines()
            # Without psql's own commands, any client can load it.
            kept = [line for line in lines if line and not line.startswith(("\\", "--"))]
            (folder / "history.sql").write_text("\n".join(kept) + "\n")

        keep(server.url(), dump, folder / "postgres.json")


if __name__ == "__main__":
    main()
