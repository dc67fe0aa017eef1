#!/usr/bin/env python3
"""Writes what a real API server says of its version into src/kube/schema/builtin.txt.

    KUBE_VERSION=1.34.3 scripts/kube scripts/generate_schema.py

The lines of other versions stay. docs/kubernetes-versions.md has the format.
"""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from oracle.api import ApiServer, Json, root_of
from tables import gates, ranges
from tables.defaults import ABSENT, ZEROS, guess, probe
from tables.schemas import Kind, Schemas

__all__ = ["TABLE", "Kind", "Schemas"]

TABLE = Path(__file__).resolve().parents[1] / "src/kube/schema/builtin.txt"
# Go types that decode themselves, and what they take in place of a JSON schema.
ALTERNATIVES = {"JSONSchemaPropsOrArray": "orList", "JSONSchemaPropsOrBool": "orBool"}
NOTICE = re.compile(r"(?:unavailable in v(?P<removed>[\d.]+)\+)?; use (?P<api>\S+) (?P<kind>\w+)")


def referenced(schema: Json) -> str:
    return str(schema.get("allOf", [schema])[0].get("$ref", "")).split(".")[-1]


def exact_type(written: str, schema: Json) -> str:
    """A field's type, with the width of its integers or the precision of its times."""
    leaf = schema.get("items") or schema.get("additionalProperties") or schema
    if written.lstrip("[]{}") == "int":
        return written.removesuffix("int") + str(leaf["format"])
    if referenced(leaf) == "MicroTime":
        return written.removesuffix("time") + "microtime"
    return written


def flags(schema: Json) -> Iterator[str]:
    if map_type := schema.get("x-kubernetes-map-type"):
        yield map_type
    if schema.get("x-kubernetes-list-type") == "set":
        yield "set"
    strategies = schema.get("x-kubernetes-patch-strategy", "").split(",")
    patch_key = schema.get("x-kubernetes-patch-merge-key", "")
    if keys := schema.get("x-kubernetes-list-map-keys"):
        yield f"keys={','.join(sorted(keys))}"
    elif "merge" in strategies and "x-kubernetes-list-type" not in schema:
        yield f"keys={patch_key}" if patch_key else "set"
    if "merge" in strategies:
        yield f"patch={patch_key}"
    yield from (strategy for strategy in ("retainKeys", "replace") if strategy in strategies)


def deprecation(kind: Kind) -> Iterator[str]:
    """What the server's warning says when the kind is listed."""
    command = ["kubectl", "get", "--raw", f"{root_of(kind.api_version)}/{kind.plural}?limit=1"]
    warning = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    if notice := NOTICE.search(warning):
        yield f"successor={notice['api']},{notice['kind']}"
        if notice["removed"]:
            yield f"removed={notice['removed']}"


def kind_line(kind: Kind) -> str:
    scope = "namespaced" if kind.namespaced else "cluster"
    status = ["status"] if kind.has_status else []
    words = ["kind", kind.api_version, kind.name, kind.plural, scope, kind.type, *status]
    return " ".join([*words, *deprecation(kind)])


def table(server: ApiServer) -> Iterator[str]:
    schemas = Schemas(server)
    facts = probe(schemas)
    gated = gates.probe(server, schemas)
    yield from map(kind_line, schemas.kinds)
    roots = {kind.type for kind in schemas.kinds}
    for name in sorted({name for kind in schemas.kinds for name, _ in schemas.routes(kind)}):
        yield " ".join(["type", name, *flags(schemas.types[name])])
        for field, written in schemas.fields(name).items():
            schema = schemas.types[name]["properties"][field]
            omits, default = facts.get((name, field)) or guess(name, field, written, schema)
            words = ["", field, exact_type(written, schema), *flags(schema)]
            if alternative := ALTERNATIVES.get(referenced(schema)):
                words.append(alternative)
            if name in roots and field in ("apiVersion", "kind"):
                omits, default = True, ABSENT
            if schema.get("default") == {}:
                words.append("inline")
            if written == "{}quantity" and name.startswith("core."):
                words.append("milli")
            if omits and written in ZEROS:
                words.append("omit")
            words += gated.get((name, field), [])
            if default is not ABSENT:
                words.append(f"absent={json.dumps(default, separators=(',', ':'))}")
            yield " ".join(words)


def main() -> None:
    server = ApiServer()
    release = server.get("/version")["gitVersion"].removeprefix("v")
    lines = list(table(server))
    TABLE.write_text(ranges.with_release(TABLE.read_text(), release, lines))


if __name__ == "__main__":
    main()
