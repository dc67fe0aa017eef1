"""The CRDs of imaginary operators, and objects that they accept. Always the same bytes.

Field names, bounds and descriptions are drawn for each CRD, so that no two schemas are equal
and most rules differ in their text.
"""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from .inputs import Json

OPERATORS = {
    "databases": "Database Replica Pooler Backup Restore Grant",
    "streams": "Broker Topic Connector Mirror Bridge Consumer",
    "monitoring": "Collector Scraper Alert Dashboard Receiver Recorder",
    "mesh": "Gateway Route Upstream Filter Tunnel Listener",
    "certificates": "Issuer Certificate Bundle Signer Order Challenge",
    "delivery": "Rollout Experiment Pipeline Trigger Release Promotion",
    "storage": "Bucket Volume Archive Share Vault Snapshot",
    "search": "Engine Indexer Crawler Ranker Shard Analyzer",
    "caches": "Cache Sentinel Warmer Partition Evictor Router",
    "workflows": "Workflow Worker Queue Sensor Timer Executor",
}
# How many components each of an operator's kinds has. As in real operators, one CRD is huge.
COMPONENTS = (6, 1, 1, 0, 0, 0)

NOUNS = """agent audit batch buffer cache client compaction connection controller exporter gateway
index ingest journal leader ledger listener member metrics mirror peer pool primary proxy query
queue reader relay replica router segment session shard sidecar snapshot standby stream tenant
upstream worker writer""".split()  # noqa: SIM905
SENTENCES = (
    "If it is not set, the operator derives it from the {} and the {}.",
    "Changing it restarts each {} in turn, once the {} is ready.",
    "It is ignored while the {} is managed by an external {}.",
    "The {} must be in the same namespace as the {} that refers to it.",
    "A larger value lets the {} absorb bursts, at the cost of memory in the {}.",
    "More info: https://docs.example.com/reference/{}#{}",
    'Deprecated: use "{}" instead, which takes precedence over `{}`.',
)
DNS_LABEL = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
DURATION = "^([0-9]+(ms|s|m|h))+$"
QUANTITY = (
    r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))"
    r"(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$"
)
MISORDERED = "the minimum cannot exceed the maximum"


@dataclass(frozen=True)
class Field:
    schema: Json
    sample: Callable[[Random], Any] | None = None
    """Draws a valid value. Objects leave out a field that has none."""


def rule(expression: str, message: str, **more: str) -> Json:
    return {"message": message, "rule": expression, **more}


def word(random: Random) -> str:
    return f"{random.choice(NOUNS)}-{random.randrange(10_000)}"


def text(pattern: str, longest: int, sample: Callable[[Random], str] | None = None) -> Field:
    schema = {"maxLength": longest, "minLength": 1, "type": "string"}
    return Field(schema | ({"pattern": pattern} if pattern else {}), sample)


def label() -> Field:
    return text(DNS_LABEL, 63, word)


def duration(least: int, most: int) -> Field:
    return text(DURATION, 32, lambda r: f"{r.randint(least, most)}s")


def integer(least: int, most: int) -> Field:
    schema = {"format": "int32", "maximum": most, "minimum": least, "type": "integer"}
    return Field(schema, lambda r: r.randint(least, most))


def choice(*values: str) -> Field:
    return Field({"enum": list(values), "type": "string"}, lambda r: r.choice(values))


def flag() -> Field:
    return Field({"type": "boolean"}, lambda r: r.random() < 0.5)


def quantity(least: int, most: int) -> Field:
    schema = {"anyOf": [{"type": "integer"}, {"type": "string"}], "pattern": QUANTITY}
    schema_of_either: Json = {**schema, "x-kubernetes-int-or-string": True}
    return Field(schema_of_either, lambda r: f"{r.randint(least, most)}Mi")


def unset(field: Field) -> Field:
    return Field(field.schema)


def defaulted(field: Field, default: object) -> Field:
    return Field({"default": default, **field.schema})


def ruled(field: Field, *rules: Json) -> Field:
    return Field(field.schema | {"x-kubernetes-validations": list(rules)}, field.sample)


def items(item: Field, most: int, key: str = "") -> Field:
    keyed = {"x-kubernetes-list-map-keys": [key], "x-kubernetes-list-type": "map"} if key else {}
    schema = {"items": item.schema, "maxItems": most, "type": "array", **keyed}

    def sample(random: Random) -> list[Any]:
        assert item.sample
        drawn = [item.sample(random) for _ in range(random.randint(1, 3))]
        return list({value[key]: value for value in drawn}.values()) if key else drawn

    return Field(schema, sample if item.sample else None)


def labels() -> Field:
    values = {"maxLength": 63, "type": "string"}
    schema = {"additionalProperties": values, "maxProperties": 16, "type": "object"}
    return Field(schema, lambda r: {noun: word(r) for noun in r.sample(NOUNS, 2)})


class Designer:
    """Draws the schema of one CRD."""

    def __init__(self, kind: str) -> None:
        self.random = Random(kind)

    def noun(self) -> str:
        return self.random.choice(NOUNS)

    def description(self, name: str) -> str:
        sentences = self.random.sample(SENTENCES, self.random.choice((0, 0, 1, 1, 2, 3)))
        opening = f"{name[0].upper()}{name[1:]} configures the {self.noun()}."
        prose = " ".join([opening, *(s.format(self.noun(), self.noun()) for s in sentences)])
        return textwrap.fill(prose, 90, break_long_words=False, break_on_hyphens=False)

    def record(self, fields: dict[str, Field], *required: str) -> Field:
        properties = {
            name: {"description": self.description(name), **fields[name].schema}
            for name in sorted(fields)
        }
        schema: Json = {"properties": properties, "type": "object"}
        return Field(
            schema | ({"required": list(required)} if required else {}),
            lambda r: {name: field.sample(r) for name, field in fields.items() if field.sample},
        )

    def reference(self) -> Field:
        key = text("^[-._a-zA-Z0-9]+$", 253, word)
        return self.record({"name": label(), "key": key, "optional": unset(flag())}, "name", "key")

    # Sections with rules.

    def scaling(self) -> Field:
        unit, most = f"{self.noun().title()}s", self.random.randint(50, 500)
        low, high = f"min{unit}", f"max{unit}"
        fields = {low: integer(1, most), high: integer(1, most)}
        fields[low] = Field(fields[low].schema, lambda r: r.randint(1, 9))
        fields[high] = Field(fields[high].schema, lambda r: r.randint(10, most))
        fields["metric"] = choice("CPU", "Memory", "Requests")
        fields["targetPercent"] = defaulted(integer(1, 100), 80)
        return ruled(
            self.record(fields, low, high),
            rule(f"self.{low} <= self.{high}", MISORDERED),
            rule(
                f"self.metric != 'Memory' || self.targetPercent <= {self.random.randint(80, 95)}",
                "a memory target must leave headroom",
                fieldPath=".targetPercent",
            ),
        )

    def endpoint(self) -> Field:
        address, timeout = f"{self.noun()}URL", f"{self.noun()}Timeout"
        fields = {
            address: text("", 512, lambda r: f"https://{word(r)}.example.com/{word(r)}"),
            timeout: duration(1, 30),
            "interval": duration(30, 600),
            "certificate": self.reference(),
            "insecure": defaulted(flag(), False),
        }
        secure = f"isURL(self.{address}) && url(self.{address}).getScheme() == 'https'"
        return ruled(
            self.record(fields, address, timeout, "interval"),
            rule(f"self.insecure || ({secure})", f"{address} must use https"),
            rule(f"duration(self.{timeout}) <= duration(self.interval)", "calls would overlap"),
        )

    def routes(self) -> Field:
        path, weight = f"{self.noun()}Path", f"{self.noun()}Weight"
        fields = {
            "name": label(),
            path: text("", 256, lambda r: f"/{word(r)}/{r.randbytes(4).hex()}"),
            "match": choice("Exact", "Prefix"),
            "port": integer(1, 65535),
            "protocol": defaulted(choice("HTTP", "HTTPS", "GRPC"), "HTTP"),
            weight: integer(1, 30),
        }
        route = ruled(
            self.record(fields, "name", path, "port", weight),
            rule(f"self.{path}.startsWith('/') && !self.{path}.contains('//')", "not absolute"),
            rule(f"self.{path}.matches('^(?:[-A-Za-z0-9/._~]|%[0-9a-fA-F]{{2}})+$')", "not a path"),
        )
        same = f"a.port == b.port && a.{path} == b.{path}"
        return ruled(
            items(route, self.random.randint(8, 16), key="name"),
            rule(f"self.all(a, self.exists_one(b, {same}))", "each port and path must be unique"),
            rule(f"self.map(r, r.{weight}).sum() <= 100", "the weights cannot pass 100"),
        )

    def storage(self) -> Field:
        size = f"{self.noun()}Size"
        fields = {
            size: text(QUANTITY, 32, lambda r: f"{r.randint(1, 500)}Gi"),
            "className": ruled(label(), rule("self == oldSelf", "className is immutable")),
            "accessMode": choice("ReadWriteOnce", "ReadWriteMany"),
            "reclaim": defaulted(choice("Retain", "Delete"), "Retain"),
        }
        limit = f"{self.random.randint(1, 64)}Ti"
        return ruled(
            self.record(fields, size),
            rule(f"quantity(self.{size}).isLessThan(quantity('{limit}'))", f"under {limit} only"),
        )

    def credentials(self) -> Field:
        secret, token = f"{self.noun()}Secret", f"{self.noun()}Token"
        fields = {secret: self.reference(), token: unset(self.reference()), "user": label()}
        return ruled(
            self.record(fields),
            rule(f"[has(self.{secret}), has(self.{token})].exists_one(x, x)", "set exactly one"),
            rule(f"!has(self.{secret}) || has(self.user)", f"{secret} needs a user"),
        )

    def access(self) -> Field:
        ranges, selector = f"{self.noun()}Ranges", f"{self.noun()}Labels"
        block = text("", 43, lambda r: f"10.{r.randrange(256)}.{r.randrange(256)}.0/24")
        reserved = f"{self.noun()}.example.com/"
        fields = {ranges: items(block, 32), selector: labels(), "action": choice("Allow", "Deny")}
        return ruled(
            self.record(fields, ranges, selector),
            rule(f"self.{ranges}.all(r, isCIDR(r))", "each range must be a CIDR"),
            rule(f"self.{selector}.all(k, !k.startsWith('{reserved}'))", "a label is reserved"),
        )

    # Sections without rules, which are most of any real CRD.

    def settings(self) -> Field:
        kinds = {
            "Enabled": flag(),
            "Limit": integer(0, self.random.randint(100, 100_000)),
            "Mode": defaulted(choice("Auto", "Manual", "Disabled"), "Auto"),
            "Name": label(),
            "Period": duration(1, 900),
            "Memory": quantity(16, 4096),
        }
        suffixes = self.random.choices(list(kinds), k=self.random.randint(4, 9))
        return self.record({self.noun() + suffix: kinds[suffix] for suffix in suffixes})

    def container(self) -> Field:
        amounts = {"memory": quantity(64, 2048), "storage": unset(quantity(1, 1))}
        source = {"secretKeyRef": self.reference(), "configMapKeyRef": self.reference()}
        variable = {"name": label(), "value": text("", 4096, word)}
        variable["valueFrom"] = unset(self.record(source))
        call = {
            "path": text("^/", 256),
            "port": integer(1, 65535),
            "scheme": choice("HTTP", "HTTPS"),
        }
        probe = {"httpGet": self.record(call, "port"), "periodSeconds": integer(1, 60)}
        fields = {
            "image": text("", 512, lambda r: f"registry.example.com/{word(r)}:1.{r.randrange(40)}"),
            "imagePullPolicy": defaulted(choice("Always", "IfNotPresent", "Never"), "IfNotPresent"),
            "env": items(self.record(variable, "name"), 64, key="name"),
            "resources": self.record(
                {"requests": self.record(amounts), "limits": unset(self.record(amounts))}
            ),
            "livenessProbe": unset(self.record(probe)),
            "readinessProbe": self.record(probe),
        }
        return self.record(fields, "image")

    def placement(self) -> Field:
        term = {"key": label(), "operator": choice("In", "NotIn"), "values": items(label(), 16)}
        selector = {"matchLabels": labels(), "matchExpressions": items(self.record(term), 16)}
        affinity = {"labelSelector": self.record(selector), "topologyKey": label()}
        return self.record(
            {
                "nodeSelector": labels(),
                "podAffinity": unset(items(self.record(affinity), 8)),
                "podAntiAffinity": unset(items(self.record(affinity), 8)),
            }
        )

    def sections(self, count: int) -> dict[str, Field]:
        with_rules = (self.endpoint, self.routes, self.storage, self.credentials, self.access)
        return {section.__name__: section() for section in self.random.sample(with_rules, count)}

    def component(self) -> Field:
        """A process that the operator runs. Objects say little about one, as they do of a pod."""
        optional = {"initContainer": self.container(), "placement": self.placement()}
        optional |= self.sections(1) | {"tuning": self.settings()}
        fields = {name: unset(field) for name, field in optional.items()}
        return self.record(fields | {"container": self.container(), "replicas": integer(1, 9)})

    def spec(self, components: int) -> Field:
        fields = {"scaling": self.scaling(), **self.sections(3), "settings": self.settings()}
        fields |= {"paused": defaulted(flag(), False), "placement": unset(self.placement())}
        for position, name in enumerate(self.random.sample(NOUNS, components)):
            fields[name] = unset(self.component()) if position else self.component()
        return self.record(fields, "scaling")

    def status(self) -> Field:
        condition = {
            "type": text("", 316),
            "status": choice("True", "False", "Unknown"),
            "reason": text("^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$", 1024),
            "message": text("", 32768),
            "lastTransitionTime": Field({"format": "date-time", "type": "string"}),
        }
        conditions = items(self.record(condition, "type", "status"), 8, key="type")
        return self.record({"conditions": conditions, "phase": choice("Pending", "Ready")})


class Kind:
    """A custom kind: its CRD, and any number of different objects."""

    def __init__(self, operator: str, name: str, components: int) -> None:
        self.operator, self.name = operator, name
        self.group, self.plural = f"{operator}.example.com", f"{name.lower()}s"
        designer = Designer(name)
        self.spec = designer.spec(components)
        string = Field({"type": "string"})
        fields = {"apiVersion": string, "kind": string, "spec": self.spec}
        self.schema = designer.record(fields | {"status": designer.status()}, "spec").schema
        self.schema["properties"]["metadata"] = {"type": "object"}

    def crd(self) -> Json:
        version = {"name": "v1", "schema": {"openAPIV3Schema": self.schema}}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{self.plural}.{self.group}"},
            "spec": {
                "group": self.group,
                "names": {"kind": self.name, "plural": self.plural, "singular": self.name.lower()},
                "scope": "Namespaced",
                "versions": [
                    {**version, "served": True, "storage": True, "subresources": {"status": {}}}
                ],
            },
        }

    def instance(self, metadata: Json, random: Random) -> Json:
        assert self.spec.sample
        head = {"apiVersion": f"{self.group}/v1", "kind": self.name, "metadata": metadata}
        return {**head, "spec": self.spec.sample(random)}


def kinds() -> list[Kind]:
    return [
        Kind(operator, name, components)
        for operator, names in OPERATORS.items()
        for name, components in zip(names.split(), COMPONENTS, strict=True)
    ]


def break_a_rule(instance: Json) -> None:
    """Swaps a minimum and its maximum. The schema allows that, and only a CEL rule does not."""
    scaling = instance["spec"]["scaling"]
    low, high = (name for name in scaling if name.startswith(("min", "max")))
    scaling[low], scaling[high] = scaling[high], scaling[low]
