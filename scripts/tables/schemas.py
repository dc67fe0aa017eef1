"""The kinds and types that an API server describes in its OpenAPI documents."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from oracle.api import ApiServer, Json, root_of

ITEM = "[]"
SPECIAL = {
    "Quantity": "quantity",
    "IntOrString": "intorstring",
    "Time": "time",
    "MicroTime": "time",
    "JSONSchemaPropsOrArray": "apiextensions.v1.JSONSchemaProps",
    "JSONSchemaPropsOrBool": "apiextensions.v1.JSONSchemaProps",
}
SCALARS = {"string": "string", "integer": "int", "boolean": "bool", "number": "number"}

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
