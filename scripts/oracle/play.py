"""Plays scenarios against the API server and kubectl, and writes down what they answer as cases."""

import itertools
import json
import re
import subprocess
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from http import HTTPStatus

from tables.schemas import Kind

from .api import ApiServer, Json, root_of
from .edits import Edit, edited
from .seeds import NAME, SEEDS, WIDGET_CRD

APPLY = "application/apply-patch+yaml"
# What no offline tool can know: allocated values, and what admission adds.
ALWAYS_UNKNOWN = ["metadata/resourceVersion", "metadata/generation", "status"]
ALLOCATED = [
    "spec/clusterIP",
    "spec/clusterIPs",
    "spec/ipFamilies",
    "spec/healthCheckNodePort",
    "spec/ports/*/nodePort",
]
UNKNOWN_ON_CREATION = {
    "CertificateSigningRequest": ["spec/username", "spec/uid", "spec/groups", "spec/extra"],
    "DaemonSet": ["metadata/annotations"],
    "Job": ["spec/selector", "metadata/labels", "spec/template/metadata/labels"],
    "Node": ["spec/taints"],
    "PersistentVolume": ["metadata/finalizers"],
    "PersistentVolumeClaim": ["metadata/finalizers"],
    "Pod": ["spec/tolerations", "spec/priority", "spec/preemptionPolicy"],
    "Service": ALLOCATED,
    "VolumeAttributesClass": ["metadata/finalizers"],
}
REFUSED_CHANGE = re.compile(
    r" is invalid.*(immutable|updates|may not change|cannot change|oldSelf)"
)
# Names differ between runs, which may share a server.
serial = itertools.count(int(time.time()) % 100_000 * 10_000)


@dataclass(frozen=True)
class Applier:
    mode: str
    manager: str = "kubectl"

    def fields(self) -> Json:
        return {"mode": self.mode, "fieldManager": self.manager}

    def run(self, objects: list[Json]) -> str:
        """Applies them all, and gives what kubectl has to complain of."""
        flags = ["--server-side", "--force-conflicts", f"--field-manager={self.manager}"]
        command = ["kubectl", "apply", "-f-", *(flags if self.mode == "server-side" else [])]
        text = "\n".join(map(json.dumps, objects))
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=False
        ).stderr


@dataclass(frozen=True)
class Scenario:
    """An object is created, someone else edits it, and a new manifest is applied."""

    kind: Kind
    first: Applier
    second: Applier
    hand_applies: bool
    growth: list[Edit] = field(default_factory=list)
    by_hand: list[Edit] = field(default_factory=list)
    upgrade: list[Edit] = field(default_factory=list)


@cache
def certificate_request() -> str:
    make = "openssl req -new -newkey ed25519 -nodes -keyout /dev/null -subj /CN=a | base64 -w0"
    return subprocess.check_output(make, shell=True, text=True, stderr=subprocess.DEVNULL)


def collection(kind: Kind) -> str:
    namespace = f"/namespaces/{kind.name.lower()}" if kind.namespaced else ""
    return f"{root_of(kind.api_version)}{namespace}/{kind.plural}"


def seed_of(kind: Kind) -> Json:
    seed = SEEDS[kind.name if kind.name in SEEDS else f"{kind.api_version} {kind.name}"]
    # The round trip parts the lists and maps that seeds share.
    seed = json.loads(
        json.dumps(
            {"apiVersion": kind.api_version, "kind": kind.name, "metadata": {"name": NAME}} | seed
        )
    )
    if kind.namespaced:
        seed["metadata"]["namespace"] = kind.name.lower()
    if kind.name == "CertificateSigningRequest":
        seed["spec"]["request"] = certificate_request()
    return seed


def new_name(kind: Kind) -> str:
    number = next(serial)
    return (
        f"2001:db8::{1 + (number >> 16):x}:{number & 0xFFFF:x}"
        if kind.name == "IPAddress"
        else f"case-{number}"
    )


def named(manifest: Json, name: str) -> Json:
    return json.loads(json.dumps(manifest).replace(NAME, name))


def is_valid(server: ApiServer, kind: Kind, manifest: Json) -> bool:
    # kubectl mangles a repeated finalizer, and the server drops a repeated owner.
    finalizers = re.findall(r'"finalizers": (\[.*?])', json.dumps(manifest))
    owners = [owner.get("uid") for owner in manifest["metadata"].get("ownerReferences") or []]
    if any(len(set(names)) < len(names) for names in [owners, *map(json.loads, finalizers)]):
        return False
    path = f"{collection(kind)}?dryRun=All&fieldValidation=Strict"
    return server.call("POST", path, named(manifest, new_name(kind)))[0] == HTTPStatus.CREATED


def value_at(value: Json, path: str) -> Json:
    """Follows a path as the server spells it in a conflict, where keys keep their dots."""
    if not path:
        return value
    if selector := re.match(r'\[((?:"[^"]*"|[^]])*)]', path):
        keys = re.findall(r'(\w*)=("[^"]*"|\w+)', selector[1])
        items = (
            i
            for i in value or []
            if all((i.get(k, "") if k else i) == json.loads(v) for k, v in keys)
        )
        return value_at(next(items, None), path[selector.end() :])
    key = max(
        (key for key in value or {} if re.match(rf"\.{re.escape(key)}($|[.[])", path)),
        key=len,
        default=None,
    )
    return value_at(value[key], path[len(key) + 1 :]) if key else None


class Play:
    """One scenario as it unfolds. kubectl starts slowly, so many are played side by side."""

    def __init__(self, server: ApiServer, scenario: Scenario) -> None:
        self.server, self.scenario, kind = server, scenario, scenario.kind
        name, grown = new_name(kind), edited(seed_of(kind), scenario.growth)
        self.recorded = named(grown, name)
        self.local = named(edited(grown, scenario.upgrade), name)
        self.other = named(edited(grown, scenario.by_hand), name)
        self.name = self.recorded["metadata"]["name"]
        self.url = f"{collection(kind)}/{self.name}"
        self.remote: Json = None
        self.owned: list[Json] | None = None
        self.cases: list[Json] = []

    def read(self) -> Json:
        """Without the server's entries for status, which its own controllers add at any time."""
        status, stored = self.server.call("GET", self.url)
        if status != HTTPStatus.OK:
            return None
        entries = stored["metadata"].pop("managedFields", [])
        if kept := [entry for entry in entries if entry["manager"] != "kube-apiserver"]:
            stored["metadata"]["managedFields"] = kept
        return stored

    def expect(
        self, check: str, route: str, request: Json, expectation: Json, why: str = ""
    ) -> None:
        schemas = {"crds": WIDGET_CRD} if self.scenario.kind.name == "Widget" else {}
        case_id = f"{check}/{self.scenario.kind.name}-{request['mode']}"
        self.cases.append(
            {
                "id": case_id,
                "route": route,
                "request": request | schemas,
                "expect": {"status": 200} | expectation,
                "why": why,
            }
        )

    def expect_merged(
        self, check: str, request: Json, stored: Json, unknown: list[str], sets: Json
    ) -> None:
        unknown = (
            ALWAYS_UNKNOWN
            + unknown
            + (["metadata/managedFields"] if request["mode"] == "client-side" else [])
        )
        expectation = {
            "equals": {"/merged": stored, "/refusals": []},
            "ignore": [f"/merged/{path}" for path in unknown],
        }
        self.expect(check, "/v1/merge", request | {"serverDefaults": True}, expectation | sets)

    def plan(self, applier: Applier, desired: Json, live: Json) -> Json:
        sides = {"running": self.recorded, "desired": desired, "live": live}
        return applier.fields() | {side: {"manifests": value} for side, value in sides.items()}

    def after_creation(self) -> None:
        scenario = self.scenario
        created = self.read()
        if not created:
            return
        unknown = [
            "metadata/uid",
            "metadata/creationTimestamp",
            *UNKNOWN_ON_CREATION.get(scenario.kind.name, []),
        ]
        self.expect_merged(
            "create", scenario.first.fields() | {"local": self.recorded}, created, unknown, {}
        )
        # A null means one thing to a patch and another to creation, so it may change things.
        # A Node's own taints replace the one that admission gave it.
        if not re.search(r'null|"taints"', json.dumps(self.recorded)):
            calm = {
                "equals": {"/changed": False},
                "sets": {
                    f"/targets/0/resources/0/{list}/*/path": [] for list in ("drift", "conflicts")
                },
            }
            for applier in (scenario.first, Applier("three-way")):
                self.expect(
                    "no-false-drift", "/v1/plan", self.plan(applier, self.recorded, created), calm
                )
        if scenario.hand_applies:
            self.server.call(
                "PATCH", f"{self.url}?fieldManager=operator&force=true", self.other, APPLY
            )
        else:
            self.server.call(
                "PUT", f"{self.url}?fieldManager=kubectl-edit", edited(created, scenario.by_hand)
            )
        self.remote = self.read()
        if scenario.second.mode == "server-side":
            unforced = f"{self.url}?fieldManager={scenario.second.manager}&dryRun=All"
            status, answer = self.server.call("PATCH", unforced, self.local, APPLY)
            self.owned = answer["details"]["causes"] if status == HTTPStatus.CONFLICT else []

    def after_upgrade(self, complaints: str) -> None:
        second = self.scenario.second
        complaint = "\n".join(line for line in complaints.splitlines() if f'"{self.name}"' in line)
        plan = self.plan(second, self.local, self.remote)
        stored = self.read()
        # Some of the server's checks take an empty map for a change from none.
        if (
            REFUSED_CHANGE.search(complaint)
            and {} not in self.local.values()
            and "Warning" not in complaint
        ):
            self.expect(
                "immutable",
                "/v1/plan",
                plan,
                {"equals": {"/targets/0/resources/0/action": "replace"}},
                complaint[-300:],
            )
        elif not complaint and self.was_applied(stored):
            self.expect("mutable", "/v1/plan", plan, {"equals": {"/counts/replace": 0}})
            retyped = (
                self.scenario.kind.name == "Service"
                and stored["spec"]["type"] != "ClusterIP"
                or "externalName" in self.remote.get("spec", {})
            )
            request = second.fields() | {"local": self.local, "remote": self.remote}
            self.expect_merged("update", request, stored, ALLOCATED if retyped else [], {})
            if self.owned is not None and self.scenario.kind.name != "Namespace":
                # Another spelling of the same value is a warning, not a conflict.
                real = [
                    c
                    for c in self.owned
                    if value_at(self.remote, c["field"]) != value_at(stored, c["field"])
                ]
                managers = sorted({cause["message"].split('"')[1] for cause in real})
                self.expect(
                    "conflicts",
                    "/v1/merge",
                    request,
                    {"sets": {"/conflicts/*/manager": managers}},
                    " ".join(cause["field"] for cause in self.owned),
                )

    def was_applied(self, stored: Json) -> bool:
        """Some failures do not name their object, so look for the apply's trace."""
        if self.scenario.second.mode == "server-side":
            dry_run = (
                f"{self.url}?fieldManager={self.scenario.second.manager}&dryRun=All&force=true"
            )
            return self.server.call("PATCH", dry_run, self.local, APPLY)[0] == HTTPStatus.OK
        return bool(
            stored["metadata"]["resourceVersion"] != self.remote["metadata"]["resourceVersion"]
        )

    def clean_up(self) -> None:
        """Thousands of APIs would slow every kubectl, and node ports run out."""
        if self.scenario.kind.name in ("APIService", "CustomResourceDefinition", "Service"):
            self.server.call(
                "PATCH",
                self.url,
                {"metadata": {"finalizers": None}},
                "application/merge-patch+json",
            )
            self.server.call("DELETE", self.url)


def play(server: ApiServer, scenarios: list[Scenario]) -> list[list[Json]]:
    """The cases of each scenario."""
    plays = [Play(server, scenario) for scenario in scenarios]
    first: dict[Applier, list[Play]] = defaultdict(list)
    second: dict[Applier, list[Play]] = defaultdict(list)
    for one in plays:
        first[one.scenario.first].append(one)
    for applier, batch in first.items():
        applier.run([one.recorded for one in batch])
    for one in plays:
        one.after_creation()
        if one.remote:
            second[one.scenario.second].append(one)
    for applier, batch in second.items():
        complaints = applier.run([one.local for one in batch])
        for one in batch:
            one.after_upgrade(complaints)
    for one in plays:
        one.clean_up()
    return [one.cases for one in plays]
