#!/usr/bin/env python3
"""Writes src/kube/schema/builtin.txt from a real API server: scripts/kube scripts/generate_schema.py

The server's OpenAPI documents give the shapes and how they merge. They hold few defaults, and do
not say which zero values are dropped, so kubectl-convert, which runs the server's own defaulting
code, is shown every field once as its zero and once left out.
"""

import json
import subprocess
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from oracle.api import ApiServer, Json, root_of

TABLE = Path(__file__).resolve().parents[1] / "src/kube/schema/builtin.txt"
ITEM = "[]"
ABSENT = object()
SPECIAL = {
    "Quantity": "quantity",
    "IntOrString": "intorstring",
    "Time": "time",
    "MicroTime": "time",
    "JSONSchemaPropsOrArray": "apiextensions.v1.JSONSchemaProps",
    "JSONSchemaPropsOrBool": "apiextensions.v1.JSONSchemaProps",
}
SCALARS = {"string": "string", "integer": "int", "boolean": "bool", "number": "number"}
ZEROS = {"string": "", "int": 0, "bool": False, "number": 0, "bytes": ""}
# kubectl-convert does not know these groups.
UNPROBED = ("apiextensions", "apiregistration")
# Their defaults depend on other fields, so src/apiserver/kinds has them.
CONTEXTUAL = {
    "apps.v1.DaemonSetUpdateStrategy": ["rollingUpdate"],
    "apps.v1.DeploymentStrategy": ["rollingUpdate"],
    "apps.v1.StatefulSetUpdateStrategy": ["rollingUpdate", "type"],
    "autoscaling.v2.HorizontalPodAutoscalerSpec": ["metrics"],
    "autoscaling.v2.HPAScalingRules": ["policies", "selectPolicy"],
    "core.v1.Container": ["imagePullPolicy"],
    "core.v1.EphemeralContainer": ["imagePullPolicy"],
    "core.v1.ImageVolumeSource": ["pullPolicy"],
    "core.v1.ServicePort": ["targetPort"],
    "core.v1.ServiceSpec": ["internalTrafficPolicy"],
    "core.v1.Volume": ["emptyDir"],
    "networking.v1.NetworkPolicySpec": ["policyTypes"],
    "resource.v1.DeviceSubRequest": ["count"],
    "resource.v1.DeviceTaint": ["timeAdded"],
    "resource.v1.ExactDeviceRequest": ["count"],
}

Route = tuple[str, ...]


@dataclass(frozen=True)
class Kind:
    api_version: str
    name: str
    plural: str
    namespaced: bool
    has_status: bool
    type: str


def short(name: str) -> str:
    return ".".join(name.split(".")[-3:])


class Schemas:
    def __init__(self, server: ApiServer) -> None:
        self.types: dict[str, Json] = {}
        self.kinds: list[Kind] = []
        for path in sorted(server.get("/openapi/v3")["paths"]):
            if path == "api/v1" or (path.startswith("apis/") and path.count("/") == 2):
                self.add_group(server, path.split("/", 1)[1])

    def add_group(self, server: ApiServer, api_version: str) -> None:
        document = server.get(f"/openapi/v3{root_of(api_version)}")["components"]["schemas"]
        self.types |= {short(name): schema for name, schema in document.items()}
        type_of = {
            named["kind"]: short(name)
            for name, schema in document.items()
            for named in schema.get("x-kubernetes-group-version-kind", [])
            if f"{named['group']}/{named['version']}".lstrip("/") == api_version
        }
        resources = server.get(root_of(api_version))["resources"]
        names = {resource["name"] for resource in resources}
        for resource in resources:
            plural, kind = resource["name"], resource["kind"]
            if "/" not in plural and "patch" in resource["verbs"]:
                scope, status = resource["namespaced"], f"{plural}/status" in names
                self.kinds.append(Kind(api_version, kind, plural, scope, status, type_of[kind]))

    def type_name(self, schema: Json) -> str:
        if reference := schema.get("allOf", [schema])[0].get("$ref"):
            name = short(reference)
            described = "properties" in self.types[name]
            return SPECIAL.get(name.split(".")[-1], name if described else "any")
        if schema.get("type") == "array":
            return ITEM + self.type_name(schema["items"])
        if "additionalProperties" in schema:
            return "{}" + self.type_name(schema["additionalProperties"])
        if schema.get("format") == "byte":
            return "bytes"
        return SCALARS.get(schema.get("type"), "any")

    def fields(self, type_name: str) -> dict[str, str]:
        properties = self.types[type_name]["properties"]
        return {name: self.type_name(schema) for name, schema in sorted(properties.items())}

    def routes(self, kind: Kind) -> Iterator[tuple[str, Route]]:
        """Each type within a kind, and the shortest way to it."""
        seen = {kind.type}
        queue: deque[tuple[str, Route]] = deque([(kind.type, ())])
        while queue:
            name, route = queue.popleft()
            yield name, route
            for field, written in self.fields(name).items():
                inner = written.lstrip("[]{}")
                if inner in self.types and inner not in seen:
                    seen.add(inner)
                    steps = {ITEM: (ITEM,), "{}": ("key",)}.get(written[:2], ())
                    queue.append((inner, (*route, field, *steps)))


def convert(kind: Kind, probes: list[tuple[Route, Json]]) -> list[Json]:
    """What becomes of each value, placed at its route in an otherwise empty object."""
    items = []
    for route, value in probes:
        for step in reversed(route):
            value = [value] if step == ITEM else {step: value}
        items.append({"metadata": {}, **value, "apiVersion": kind.api_version, "kind": kind.name})
    command = ["kubectl-convert", "--local", "-f-", "-ojson", "--validate=false"]
    command.append(f"--output-version={kind.api_version}")
    text = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    output = json.loads(subprocess.check_output(command, input=text, text=True))
    results = []
    for (route, _), value in zip(probes, output.get("items", [output]), strict=True):
        for step in route:
            value = value and (value[0] if step == ITEM else value.get(step))
        results.append(value)
    return results


def probe(schemas: Schemas) -> dict[tuple[str, str], tuple[bool, Json]]:
    """For each field: whether its zero counts as absent, and what an absent one becomes."""
    absent: dict[tuple[str, str], list[Json]] = defaultdict(list)
    keeps_zero: set[tuple[str, str]] = set()
    for kind in schemas.kinds:
        if kind.api_version.startswith(UNPROBED):
            continue
        routes = list(schemas.routes(kind))
        probes: list[tuple[Route, Json]] = []
        for name, route in routes:
            zeros = [{f: ZEROS[t]} for f, t in schemas.fields(name).items() if t in ZEROS]
            probes += [(route, value) for value in [{}, *zeros]]
        results = iter(convert(kind, probes))
        for name, _ in routes:
            empty = next(results)
            for field, written in schemas.fields(name).items():
                zeroed = (next(results) or {}).get(field, ABSENT) if written in ZEROS else ABSENT
                if empty is not None:
                    absent[name, field].append(empty.get(field, ABSENT))
                    if zeroed == ZEROS.get(written) and zeroed is not ABSENT:
                        keeps_zero.add((name, field))
    facts = {}
    for (name, field), values in absent.items():
        if schemas.fields(name)[field] in schemas.types:
            values = [{} if isinstance(value, dict) else value for value in values]
        # A default that differs between kinds depends on context.
        agreed = all(value == values[0] for value in values)
        constant = agreed and field not in CONTEXTUAL.get(name, [])
        facts[name, field] = ((name, field) not in keeps_zero, values[0] if constant else ABSENT)
    return facts


def guess(field: str, written: str, schema: Json) -> tuple[bool, Json]:
    """In the unprobed groups, optional numbers are pointers and optional strings are not."""
    optional = "default" not in schema
    omits = optional and (written in ("string", "bool", "bytes") or field == "priority")
    return omits, schema.get("default", ABSENT)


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


def table(version: str, schemas: Schemas) -> Iterator[str]:
    facts = probe(schemas)
    yield f"# Kubernetes {version}. Written by scripts/generate_schema.py; docs/accuracy.md has the format."
    for kind in schemas.kinds:
        scope = "namespaced" if kind.namespaced else "cluster"
        status = " status" if kind.has_status else ""
        yield f"kind {kind.api_version} {kind.name} {kind.plural} {scope} {kind.type}{status}"
    roots = {kind.type for kind in schemas.kinds}
    for name in sorted({name for kind in schemas.kinds for name, _ in schemas.routes(kind)}):
        yield " ".join(["type", name, *flags(schemas.types[name])])
        for field, written in schemas.fields(name).items():
            schema = schemas.types[name]["properties"][field]
            omits, default = facts.get((name, field)) or guess(field, written, schema)
            words = ["", field, written, *flags(schema)]
            if name in roots and field in ("apiVersion", "kind"):
                omits, default = True, ABSENT
            if schema.get("default") == {}:
                words.append("inline")
            if written == "{}quantity" and name.startswith("core."):
                words.append("milli")
            if omits and written in ZEROS:
                words.append("omit")
            if default is not ABSENT:
                words.append(f"absent={json.dumps(default, separators=(',', ':'))}")
            yield " ".join(words)


def main() -> None:
    server = ApiServer()
    lines = list(table(server.get("/version")["gitVersion"], Schemas(server)))
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
