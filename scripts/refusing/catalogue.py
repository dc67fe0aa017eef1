"""Reads the valid objects in seeds/, and fits them to the server's version.

Beside a manifest's own keys, a document may have:

    seed           its name
    since, until   the first and last minor version that accepts it
    donor          it is not valid, and only lends its fields to other seeds
    storedStatus   the status that it has when it is updated

A document with podSpec, volumeSpecs or schemaProperties stands for several manifests.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from generate_schema import Kind
from oracle.api import Json
from oracle.seeds import crd

from .shapes import Shapes

FOLDER = Path(__file__).with_name("seeds")
NAMESPACE = "shop"
LABELS = {"app": "web"}
SMALL_POD = {"containers": [{"name": "app", "image": "shop/web"}]}
POD_HOLDERS = {
    "Pod": "v1",
    "PodTemplate": "v1",
    "ReplicationController": "v1",
    "DaemonSet": "apps/v1",
    "Deployment": "apps/v1",
    "ReplicaSet": "apps/v1",
    "StatefulSet": "apps/v1",
    "CronJob": "batch/v1",
    "Job": "batch/v1",
}
# Older servers also serve these, with the same fields.
TWINS = {"flowcontrol.apiserver.k8s.io/v1": "flowcontrol.apiserver.k8s.io/v1beta3"}


@dataclass(frozen=True, eq=False)
class Seed:
    name: str
    kind: Kind
    manifest: Json
    is_donor: bool
    stored_status: Json
    edits: list[Json]
    edits_at: str


def with_pod(document: Json, pod_spec: Json, annotations: Json = None) -> Json:
    """Gives a workload the template and selector that it lacks."""
    kind, spec = document["kind"], document.get("spec", {})
    metadata = {"labels": LABELS} | ({"annotations": annotations} if annotations else {})
    if kind in ("Job", "CronJob"):
        pod_spec = {"restartPolicy": "Never"} | pod_spec
    template = {"metadata": metadata, "spec": pod_spec}
    match kind:
        case "Pod":
            return document | template
        case "PodTemplate":
            return document | {"template": template}
        case "CronJob":
            job = spec.get("jobTemplate", {})
            job = job | {"spec": {"template": template} | job.get("spec", {})}
            return document | {"spec": {"schedule": "0 3 * * *"} | spec | {"jobTemplate": job}}
        case "Job":
            return document | {"spec": {"template": template} | spec}
    selector = LABELS if kind == "ReplicationController" else {"matchLabels": LABELS}
    return document | {"spec": {"selector": selector, "template": template} | spec}


def expanded(document: Json) -> Iterator[Json]:
    if "podSpec" in document:
        for kind in document.get("kinds", POD_HOLDERS):
            holder = document | {"apiVersion": POD_HOLDERS[kind], "kind": kind}
            yield with_pod(holder, document["podSpec"], document.get("podAnnotations"))
    elif "volumeSpecs" in document:
        for name, spec in document["volumeSpecs"].items():
            spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}} | spec
            yield {"seed": name, "apiVersion": "v1", "kind": "PersistentVolume", "spec": spec}
    elif "schemaProperties" in document:
        header = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        for name, properties in document["schemaProperties"].items():
            schema = {"type": "object", "properties": properties}
            yield document | {"seed": name} | header | crd("example.com", schema)
    elif document["kind"] in POD_HOLDERS:
        yield with_pod(document, SMALL_POD)
    else:
        yield document
        if twin := TWINS.get(document["apiVersion"]):
            yield document | {"apiVersion": twin, "seed": f"{document['seed']}-beta"}


def edits_at(document: Json) -> str:
    """Where the paths of its written edits start."""
    if "podSpec" not in document:
        return str(document.get("editsAt", ""))
    unusual = {"Pod": "", "PodTemplate": "template", "CronJob": "spec.jobTemplate.spec.template"}
    return unusual.get(document["kind"], "spec.template")


def documents(folder: Path) -> Iterator[Json]:
    for file in sorted(folder.glob("*.yaml")):
        for document in yaml.safe_load_all(file.read_text()):
            # The round trip parts the lists and maps that anchors share.
            yield from (json.loads(json.dumps(one)) for one in expanded(document))


def load(shapes: Shapes, minor: int, folder: Path = FOLDER) -> list[Seed]:
    served = {(kind.api_version, kind.name): kind for kind in shapes.schemas.kinds}
    seeds = []
    for document in documents(folder):
        kind = served.get((document["apiVersion"], document["kind"]))
        if not kind or not document.get("since", minor) <= minor <= document.get("until", minor):
            continue
        identity = {"name": "web"} | ({"namespace": NAMESPACE} if kind.namespaced else {})
        document["metadata"] = identity | document.get("metadata", {})
        seeds.append(
            Seed(
                name=f"{kind.name.lower()}-{document['seed']}",
                kind=kind,
                manifest=shapes.pruned(document, kind.type),
                is_donor=document.get("donor", False),
                stored_status=document.get("storedStatus"),
                edits=document.get("edits", []),
                edits_at=edits_at(document),
            )
        )
    return seeds
