"""Finds each field's default, and whether its zero counts as absent.

OpenAPI holds few defaults, and does not say which zero values are dropped. So kubectl-convert, which
runs the server's own defaulting code, is shown every field once as its zero and once left out.
"""

import json
import subprocess
from collections import defaultdict

from oracle.api import Json

from .schemas import ITEM, Kind, Route, Schemas

ABSENT = object()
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
    # Up to 1.33 Go writes an absent one as null, which would only clutter every change.
    "meta.v1.ObjectMeta": ["creationTimestamp"],
    "networking.v1.NetworkPolicySpec": ["policyTypes"],
    "resource.v1.DeviceSubRequest": ["count"],
    "resource.v1.DeviceTaint": ["timeAdded"],
    "resource.v1.ExactDeviceRequest": ["count"],
}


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


# Optional strings and booleans that are pointers all the same, so that their zero is kept, or refused.
POINTERS = {
    "apiextensions.v1.CustomResourceDefinitionVersion": ["deprecationWarning"],
    "apiextensions.v1.JSONSchemaProps": [
        "$ref",
        "x-kubernetes-list-type",
        "x-kubernetes-map-type",
        "x-kubernetes-preserve-unknown-fields",
    ],
    "apiextensions.v1.ValidationRule": ["optionalOldSelf", "reason"],
    "apiextensions.v1.WebhookClientConfig": ["url"],
}


def guess(name: str, field: str, written: str, schema: Json) -> tuple[bool, Json]:
    """In the unprobed groups, optional numbers are pointers and optional strings are not."""
    optional = "default" not in schema and field not in POINTERS.get(name, [])
    omits = optional and (written in ("string", "bool", "bytes") or field == "priority")
    return omits, schema.get("default", ABSENT)
