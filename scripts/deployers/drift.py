"""An installation of the shop example has no drift, until it is edited by hand."""

import json
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmark.programs import ROOT
from deployers.installations import Installation
from deployers.tools import CheckError, Driftgate, Namespace, Plan, as_list
from oracle.api import Json

EXAMPLE = ROOT / "examples/shop/rendered/before/eu-1"
WEB, SETTINGS = "Deployment/web", "ConfigMap/web-settings-ttmh97khfh"
CONTAINER = "spec.template.spec.containers[name=web]"
# Where the plan puts the drift of a deleted object.
WHOLE_OBJECT = "metadata.name"


class Drift(NamedTuple):
    resource: str
    path: str


@dataclass(frozen=True)
class HandEdit:
    command: tuple[str, ...]
    drift: Drift


def edit(verb: str, resource: str, *words: str, at: str) -> HandEdit:
    return HandEdit((*verb.split(), resource, *words), Drift(resource, at))


def patch(resource: str, op: str, pointer: str, value: Json = None, *, at: str) -> HandEdit:
    steps = json.dumps([{"op": op, "path": pointer, "value": value}])
    return edit("patch", resource, "--type=json", "--patch", steps, at=at)


# No edit undoes or hides an earlier one, so the drift adds up.
HAND_EDITS = [
    edit("set image", WEB, "web=registry.example.com/web:hotfix", at=f"{CONTAINER}.image"),
    edit("scale", WEB, "--replicas=5", at="spec.replicas"),
    edit("label", "Service/web", "tier=front", at="metadata.labels.tier"),
    edit("annotate", WEB, "owner=on-call", at="metadata.annotations.owner"),
    patch(SETTINGS, "replace", "/data/web.toml", "workers = 8\n", at='data["web.toml"]'),
    patch("Secret/payments", "replace", "/data/PROVIDER_KEY", "b3RoZXI=", at="data.PROVIDER_KEY"),
    edit("set env", WEB, "DEBUG=1", at=f"{CONTAINER}.env[name=DEBUG]"),
    patch(
        WEB,
        "remove",
        "/spec/template/spec/containers/0/resources/limits/memory",
        at=f"{CONTAINER}.resources.limits.memory",
    ),
    patch(
        "Service/web",
        "replace",
        "/spec/ports/0/targetPort",
        9090,
        at="spec.ports[port=80,protocol=TCP].targetPort",
    ),
    edit("delete", "Deployment/payments", at=WHOLE_OBJECT),
]


def check_installation(
    driftgate: Driftgate, namespace: Namespace, installation: Installation
) -> str:
    running = copy_example(namespace)
    installation.install(namespace, running, installation.flags)
    deployer = ("--deployer", installation.deployer)

    for live in snapshots(namespace):
        for flags in (deployer, ()):
            plan = driftgate.plan(running, running, live, "--fail-on=change,conflict,drift", *flags)
            if plan.is_rejected or findings(plan):
                raise CheckError(
                    f"untouched, {live.name} {'with' if flags else 'without'} --deployer gives",
                    *(findings(plan) or ["a rejection"]),
                )

    expected: set[Drift] = set()
    for hand_edit in HAND_EDITS:
        namespace.kubectl(*hand_edit.command)
        expected.add(hand_edit.drift)
        for live in snapshots(namespace):
            plan = driftgate.plan(running, running, live, "--fail-on=drift", *deployer)
            when = f"after kubectl {' '.join(hand_edit.command)}, {live.name}"
            if (found := drift_of(plan)) != expected:
                raise CheckError(
                    f"{when} lacks {sorted(expected - found)} and adds {sorted(found - expected)}"
                )
            if not plan.is_rejected:
                raise CheckError(f"{when} passes --fail-on drift")
    return f"clean when untouched, and {len(HAND_EDITS)} hand edits found"


def copy_example(namespace: Namespace) -> Path:
    """The example's files, moved to this namespace so that installations do not meet."""
    folder = namespace.folder / "running"
    folder.mkdir()
    for file in EXAMPLE.iterdir():
        moved = file.read_text().replace("namespace: shop\n", f"namespace: {namespace.name}\n")
        (folder / file.name).write_text(moved)
    return folder


def snapshots(namespace: Namespace) -> list[Path]:
    """What `kubectl get` gives with --show-managed-fields, and without."""
    objects = namespace.settled_objects()
    bare = deepcopy(objects)
    for live in bare:
        live["metadata"].pop("managedFields", None)
    return [
        namespace.write("live-with-managed-fields.json", as_list(objects)),
        namespace.write("live-without-managed-fields.json", as_list(bare)),
    ]


def findings(plan: Plan) -> list[str]:
    return [
        f"{part} of {name} at {found['path']}"
        for name, resource in plan.resources.items()
        for part in ("drift", "conflicts", "changes")
        for found in resource[part]
    ]


def drift_of(plan: Plan) -> set[Drift]:
    return {
        Drift(name, found["path"])
        for name, resource in plan.resources.items()
        for found in resource["drift"]
    }
