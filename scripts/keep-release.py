#!/usr/bin/env python3
"""Keeps databases written by this build in tests/released/NAME, for every later one to open.

cargo build && scripts/keep-release.py
"""

import argparse
import json
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmark.postgres import postgres, program
from benchmark.programs import ROOT, Server, run, serve
from oracle.api import Json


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


def around_secrets() -> dict[str, Json]:
    """Watches whose hashes would change if a release hid more or less, by their names."""
    metadata = {"name": "db", "labels": {"tier": "gold"}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"a": "Yg=="}}
    template = {
        "apiVersion": "a.example/v1",
        "kind": "Template",
        "metadata": {"name": "a"},
        "objects": [secret],
    }
    container = {"name": "app", "args": ["--token", "one"], "workingDir": "one"}
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a"},
        "spec": {"containers": [container]},
    }
    return {
        "labels": {"resources": secret, "watchFields": ["metadata.labels"]},
        "whole": {"resources": [secret, template]},
        "nested": {"resources": template, "watchFields": ["objects[*].data"]},
        "misspelt": {"resources": secret | {"kind": "secret"}},
        "beside": {
            "resources": pod,
            "watchFields": ["spec.containers[*].args[0]", "spec.containers[*].workingDir"],
            "redact": [{"paths": ["spec.containers[*].args[1]"]}],
        },
    }


def snapshot(replicas: int) -> Json:
    """With an object for each way in which a stored one is found."""
    web, secret = request(replicas, "one")["resources"]
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]}
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false"}],
    }
    binding = {"policyName": "a", "validationActions": ["Deny"]}
    version = {"name": "v1", "served": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    crd = {"group": "a.example", "names": {"kind": "Disk"}, "versions": [version]}
    scaled = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 9}
    pod = {"containers": [{"name": "a", "envFrom": [{"secretRef": {"name": "db"}}]}]}
    limits = {"limits": [{"type": "Container", "max": {"cpu": "1"}}]}
    specs = [
        ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", policy),
        ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", binding),
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition", crd),
        ("autoscaling/v2", "HorizontalPodAutoscaler", scaled),
        ("v1", "LimitRange", limits),
        ("v1", "Pod", pod),
    ]
    others = [
        {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": spec}
        for api_version, kind, spec in specs
    ]
    return {
        "objects": [web, secret, *others],
        "kubernetesVersion": "1.31",
        "takenAt": f"2026-01-0{replicas}T00:00:00Z",
    }


def keep_snapshot(server: Server) -> list[tuple[str, Json]]:
    """Stores a snapshot and a watch of it, and gives requests that read them."""
    any_age = {"maxAgeSeconds": 2**32 - 1}
    web, secret = request(1, "one")["resources"]
    web = web | {"metadata": {"name": "web"}, "spec": {}}
    resource = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    watch = {
        "snapshot": {"cluster": "eu"} | any_age,
        "templateResourceRefs": [{"resource": resource, "watchFields": ["spec"]}],
    }
    for replicas in (2, 3):
        body = json.dumps(snapshot(replicas)).encode()
        server.call("/v1/clusters/eu/snapshot", body, method="PUT")
        leased = call(server, "/v1/watches/pushed/evaluations", watch | {"leaseSeconds": 60})
        report = {"lease": leased["answer"]["lease"], "result": "succeeded"}
        call(server, "/v1/watches/pushed/acknowledgements", report)
    disk = {"apiVersion": "a.example/v1", "kind": "Disk", "metadata": {"name": "a"}, "size": 1}
    plan = {
        "running": {"manifests": [web, secret]},
        "desired": {"manifests": [web, disk]},
        "live": {"stored": True} | any_age,
        "cluster": "eu",
        "unmanaged": True,
    }
    return [
        ("/v1/clusters", None),
        ("/v1/watches/pushed/history", None),
        ("/v1/watches/pushed/evaluations", watch),
        ("/v1/plan", plan),
    ]


def without_prose(answer: Json) -> Json:
    """A later release may word these anew."""
    if isinstance(answer, list):
        return [without_prose(item) for item in answer]
    if isinstance(answer, dict):
        kept = answer.keys() - {"message", "summary"}
        return {key: without_prose(value) for key, value in answer.items() if key in kept}
    return answer


def call(server: Server, route: str, body: Json = None, key: str = "") -> Json:
    text = None if body is None else json.dumps(body)
    answer = server.call(route, text.encode() if text else None, {"Idempotency-Key": key})[1]
    return {"route": route, "body": text, "key": key, "answer": without_prose(json.loads(answer))}


def keep(binary: Path, url: str, save: Callable[[], object], calls_file: Path) -> None:
    """Writes a history, saves the database, and then notes what it answers."""
    web, gone, leased = (f"/v1/watches/{name}/evaluations" for name in ("web", "gone", "leased"))
    with serve(lambda address: [binary, "--listen", address, "--database-url", url]) as server:
        call(server, web, request(1, "one", labels={"commit": "é\0"}))
        cursor = call(server, "/v1/changes")["answer"]["next"]
        repeated = call(server, web, request(2, "two", observedAt="2026-01-01T00:00:00Z"), "key")
        call(server, gone, request(1, "one"))
        server.call("/v1/watches/gone", method="DELETE")
        lease = call(server, leased, request(1, "one", leaseSeconds=1))["answer"]["lease"]
        time.sleep(1.1)  # It will have expired whenever the history is opened.
        hiding = {f"/v1/watches/{name}/evaluations": it for name, it in around_secrets().items()}
        for route, body in hiding.items():
            call(server, route, body)
        of_snapshot = keep_snapshot(server)
        save()
        reads = ["/v1/watches", "/v1/watches/web/history", f"/v1/changes?cursor={cursor}"]
        calls = [
            *(call(server, route) for route in reads),
            *(call(server, route, body) for route, body in of_snapshot),
            repeated,
            *(call(server, route, body) for route, body in hiding.items()),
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "target/debug/driftgate")
    parser.add_argument("--name", help="the default is the program's version")
    options = parser.parse_args()
    binary: Path = options.program
    folder = ROOT / "tests/released" / (options.name or run([binary, "--version"]).split()[1])
    folder.mkdir(parents=True)  # A release that is kept already is never written again.
    with tempfile.TemporaryDirectory() as scratch:

        def copy() -> None:
            with closing(sqlite3.connect(f"{scratch}/live.db")) as live:
                live.execute("VACUUM INTO ?", [f"{scratch}/copy.db"])
            shutil.copy(f"{scratch}/copy.db", folder / "history.db")

        keep(binary, f"sqlite://{scratch}/live.db", copy, folder / "sqlite.json")
    with postgres() as server:

        def dump() -> None:
            lines = run([program("pg_dump"), "--inserts", "--no-owner", server.url()]).splitlines()
            # Without psql's own commands, any client can load it.
            kept = [line for line in lines if line and not line.startswith(("\\", "--"))]
            (folder / "history.sql").write_text("\n".join(kept) + "\n")

        keep(binary, server.url(), dump, folder / "postgres.json")


if __name__ == "__main__":
    main()
