"""Random edits of an object, led by its schema. The API server then says which are valid."""

import copy
from dataclasses import dataclass
from random import Random

from .api import Json

Path = tuple[str | int, ...]
REMOVE = "@remove@"
WORDS = ["a", "b", "c", "web"]
QUANTITIES = ["1", 2, 0.5, "250m", "1000m", "0.5Gi", "1024Mi", "1e3", "1.5", "100M", "0.0001"]
STRINGS = {
    "apiVersion": ["v1"],
    "expression": ["true", "1 == 1"],
    "fieldPath": ["metadata.name", "metadata.namespace"],
    "finalizers": ["example.com/a", "example.com/b", "example.com/c", "example.com/d"],
    "image": ["shop/web:2.0", "shop/web", "shop/web:latest", "localhost:5000/web"],
    "ip": ["192.0.2.2", "192.0.2.3"],
    "externalIPs": ["192.0.2.4"],
    "cidr": ["192.0.2.0/24"],
    "clusterIP": ["None"],
    "kind": ["User", "Group", "ServiceAccount", "Role", "Deployment", "PersistentVolumeClaim"],
    "mountPath": ["/a", "/b"],
    "operator": ["In", "Exists", "Equal"],
    "path": ["/a", "a"],
    "resource": ["limits.cpu"],
    "type": ["Resource", "Utilization", "Pods", "Percent", "Container", "Opaque", "string"],
}
# The server's own, or what would make it call out or change how it admits other objects.
NEVER = {"status", "managedFields", "conversion", "globalDefault", "aggregationRule"}
METADATA = ["annotations", "finalizers", "labels", "ownerReferences"]
# Off by default in this release, so the server drops them. Another cluster may keep them.
GATED = {
    "bindingConditions", "bindingFailureConditions", "bindsToNode", "allowMultipleAllocations",
    "consumesCounters", "extendedResourceName", "fileKeyRef", "hostnameOverride",
    "perDeviceNodeSelection", "podCertificate", "preferredHolder", "restartPolicyRules",
    "requestPolicy", "sharedCounters", "stopSignal", "tolerance", "clusterTrustBundle",
}  # fmt: skip
# The same two, where only one type is meant.
GATED_IN = {
    "CertificateSigningRequestSpec": {"extra", "groups", "uid", "username"},
    "CSIDriverSpec": {"nodeAllocatableUpdatePeriodSeconds"},
    "Container": {"restartPolicy"},
    "PodSpec": {"resources"},
    "TypedObjectReference": {"namespace"},
    "Device": {"allNodes", "nodeName", "nodeSelector", "taints"},
    "DeviceSubRequest": {"capacity", "tolerations"},
    "ExactDeviceRequest": {"capacity", "tolerations"},
    "DeviceConstraint": {"distinctAttribute"},
    "LeaseSpec": {"strategy"},
    "NodeSpec": {"configSource"},
    "RollingUpdateStatefulSetStrategy": {"maxUnavailable"},
    "Volume": {"image"},
    "APIServiceSpec": {"service"},
}


@dataclass(frozen=True)
class Edit:
    path: Path
    value: Json


def edited(original: Json, edits: list[Edit]) -> Json:
    """Edits whose place is gone are passed over, so that any subset of them applies."""
    result = copy.deepcopy(original)
    for edit in edits:
        try:
            parent = result
            for step in edit.path[:-1]:
                parent = parent[step]
            if edit.value == REMOVE:
                del parent[edit.path[-1]]
            else:
                parent[edit.path[-1]] = copy.deepcopy(edit.value)
        except (KeyError, IndexError, TypeError):
            continue
    return result


class Editor:
    def __init__(self, types: dict[str, Json], random: Random) -> None:
        self.types = types
        self.random = random

    def resolve(self, schema: Json) -> tuple[str, Json]:
        reference = schema.get("allOf", [schema])[0].get("$ref")
        if not reference:
            return "", schema
        parts = reference.split(".")
        return parts[-1], self.types[".".join(parts[-3:])]

    def fields(self, name: str, schema: Json) -> list[str]:
        if name == "ObjectMeta":
            return METADATA
        closed = NEVER | GATED | GATED_IN.get(name, set())
        if "metadata" in schema["properties"]:
            closed |= {"apiVersion", "kind"}
        return [field for field in sorted(schema["properties"]) if field not in closed]

    def key(self, entries: Json) -> str:
        is_quantity = self.resolve(entries)[0] == "Quantity"
        return self.random.choice(["cpu", "memory"] if is_quantity else [*WORDS, "example.com/a"])

    def value(self, field: str, schema: Json, depth: int = 0) -> Json:
        name, resolved = self.resolve(schema)
        choice = self.random.choice
        if options := schema.get("enum") or resolved.get("enum"):
            return choice(options)
        if "properties" in resolved:
            required, chance = (
                resolved.get("required", []),
                1.5 / len(resolved["properties"]) / (1 + depth),
            )
            fields = self.fields(name, resolved)
            chosen = [
                f for f in fields if f in required or f == "name" or self.random.random() < chance
            ]
            return {f: self.value(f, resolved["properties"][f], depth + 1) for f in chosen}
        if "items" in resolved:
            return [self.value(field, resolved["items"], depth) for _ in range(choice([1, 1, 2]))]
        if isinstance(entries := resolved.get("additionalProperties"), dict):
            return {self.key(entries): self.value("", entries, depth + 1) for _ in range(2)}
        by_type: dict[str, list[Json]] = {
            "Quantity": QUANTITIES,
            "IntOrString": [1, 2, "25%", "web", 8080],
            "Time": ["2025-01-02T03:04:05Z"],
            "MicroTime": ["2025-01-02T03:04:05.000000Z"],
            "byte": ["YQ==", "Yg=="],
            "boolean": [True, False],
            "integer": [1, 2, 53, 80, 700],
            "number": [1, 0.5],
            "string": STRINGS.get(field, [*WORDS, "<a & b>"]),
        }
        known = (by_type.get(key) for key in (name, resolved.get("format"), resolved.get("type")))
        return choice(next(filter(None, known), [{"a": 1}, {"a": {"b": [1]}, "c": "d"}, {"b": {}}]))

    def edit(self, value: Json, schema: Json, path: Path = ()) -> Edit:
        name, resolved = self.resolve(schema)
        random = self.random
        if isinstance(value, list):
            return self.edit_list(value, resolved.get("items", {}), path)
        entries = resolved.get("additionalProperties") or {}
        known = (
            self.fields(name, resolved) if "properties" in resolved else [self.key(entries), *value]
        )
        present = [field for field in known if field in value]
        nested = [field for field in present if isinstance(value[field], dict | list)]
        if nested and random.random() < 0.72:
            weights = [len(str(value[field])) ** 0.7 for field in nested]
            field = random.choices(nested, weights)[0]
            return self.edit(
                value[field], resolved.get("properties", {}).get(field, entries), (*path, field)
            )
        field = random.choice(present if present and random.random() < 0.35 else known)
        new = self.value(field, resolved.get("properties", {}).get(field, entries))
        zero = new if field == "protocol" else type(new)()
        options = [new] * 8 + [zero, zero, None] + [REMOVE] * (6 if field in value else 0)
        if field == "metadata" and not path:
            return self.edit(value[field], resolved["properties"][field], (field,))
        return Edit((*path, field), random.choice(options))

    def edit_list(self, items: list[Json], schema: Json, path: Path) -> Edit:
        random, position = self.random, self.random.randrange(len(items) or 1)
        chance = random.random()
        if items and chance < 0.55 and isinstance(items[position], dict):
            return self.edit(items[position], schema, (*path, position))
        if items and chance > 0.9:
            return Edit((*path, position), REMOVE)
        if len(items) > 1 and chance > 0.78:
            return Edit(path, random.sample(items, len(items)))
        position = random.randint(0, len(items))
        return Edit(path, [*items[:position], self.value(str(path[-1]), schema), *items[position:]])
