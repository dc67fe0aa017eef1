"""The plan says what `helm upgrade` does to kept objects and hooks."""

import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from deployers.tools import CheckError, Driftgate, Namespace, Plan, as_list, write_chart
from oracle.api import Json

POLICY, HOOK = "helm.sh/resource-policy", "helm.sh/hook"
ABSENT = "absent from the plan"
ACTIONS = frozenset({"create", "update", "unchanged", "replace", "delete", "orphan", ABSENT})
CLAIM_SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}

Metadata = Mapping[str, Mapping[str, str]]
PLAIN: Metadata = {}
KEPT: Metadata = {"annotations": {POLICY: "keep"}}


def hook(events: str) -> Metadata:
    return {"annotations": {HOOK: events}}


class Outcome(StrEnum):
    SURVIVES = "survives"
    GONE = "is gone"
    RECREATED = "has a new uid"
    CREATED = "is created"
    NEVER_CREATED = "is never created"


@dataclass(frozen=True)
class Case:
    """One object: its metadata in the old and the new chart, or None where a chart lacks it."""

    name: str
    old: Metadata | None
    new: Metadata | None
    actions: Set[str]
    outcome: Outcome
    annotate_by_hand: str | None = None
    kind: str = "ConfigMap"
    loses_data: bool = False

    @property
    def resource(self) -> str:
        return f"{self.kind}/{self.name}"

    def manifest(self, metadata: Metadata) -> Json:
        body = {"data": {"key": "value"}} if self.kind == "ConfigMap" else {"spec": CLAIM_SPEC}
        named = {"name": self.name, **metadata}
        return {"apiVersion": "v1", "kind": self.kind, "metadata": named, **body}


EVERY_TIME = hook("pre-install,pre-upgrade")
CASES = [
    Case("stays", PLAIN, PLAIN, {"unchanged"}, Outcome.SURVIVES),
    Case("dropped", PLAIN, None, {"delete"}, Outcome.GONE),
    Case("kept", KEPT, None, {"orphan"}, Outcome.SURVIVES),
    # On an upgrade Helm looks for exactly this annotation, and on the live object.
    Case("capital-keep", {"annotations": {POLICY: "Keep"}}, None, {"delete"}, Outcome.GONE),
    Case("keep-as-label", {"labels": {POLICY: "keep"}}, None, {"delete"}, Outcome.GONE),
    Case("keep-removed", KEPT, None, {"delete"}, Outcome.GONE, annotate_by_hand=f"{POLICY}-"),
    Case(
        "keep-added", PLAIN, None, {"orphan"}, Outcome.SURVIVES, annotate_by_hand=f"{POLICY}=keep"
    ),
    # The hook runs first, and then the upgrade deletes what the release no longer lists.
    Case("becomes-hook", PLAIN, hook("pre-upgrade"), {"delete"}, Outcome.GONE),
    Case("dropped-hook", hook("pre-install"), None, ACTIONS - {"delete"}, Outcome.SURVIVES),
    Case("unknown-event", None, hook("pre-lunch"), {ABSENT}, Outcome.NEVER_CREATED),
    # By default Helm deletes a hook before it creates it again.
    Case(
        "claim-hook",
        EVERY_TIME,
        EVERY_TIME,
        ACTIONS - {ABSENT},
        Outcome.RECREATED,
        kind="PersistentVolumeClaim",
        loses_data=True,
    ),
]


def check_upgrade(driftgate: Driftgate, namespace: Namespace, helm_flags: Sequence[str]) -> str:
    old = chart(namespace.folder / "old", [(case, case.old) for case in CASES])
    new = chart(namespace.folder / "new", [(case, case.new) for case in CASES])
    namespace.helm("install", "shop", old, *helm_flags)
    for case in CASES:
        if case.annotate_by_hand:
            namespace.kubectl("annotate", case.resource, case.annotate_by_hand)

    before = namespace.settled_objects()
    live = namespace.write("live.json", as_list(before))
    running = namespace.write("running.yaml", namespace.helm("template", "shop", old))
    desired = namespace.write("desired.yaml", namespace.helm("template", "shop", new))
    flags = ("--deployer", "helm", "--namespace", namespace.name)
    plans = {
        "the plan": driftgate.plan(running, desired, live, *flags),
        # `helm template` leaves out a hook with an unknown event, so only this plan meets one.
        "the plan of the bare templates": driftgate.plan(
            old / "templates", new / "templates", live, *flags
        ),
    }
    namespace.helm("upgrade", "shop", new, *helm_flags)
    after = namespace.settled_objects()

    faults = []
    for case in CASES:
        outcome = outcome_of(uid_of(case, before), uid_of(case, after))
        if outcome != case.outcome:
            faults.append(f"{case.resource} {outcome}; expected: {case.outcome}")
        for title, plan in plans.items():
            if fault := fault_of(case, plan):
                faults.append(f"{case.resource} {outcome}, but in {title} it {fault}")
    if faults:
        raise CheckError("the plan and the upgrade disagree", *faults)
    return f"the plan and the cluster agree on {len(CASES)} objects"


def chart(folder: Path, objects: Sequence[tuple[Case, Metadata | None]]) -> Path:
    templates = {
        f"{case.name}.yaml": json.dumps(case.manifest(metadata), indent=2)
        for case, metadata in objects
        if metadata is not None
    }
    return write_chart(folder, templates)


def uid_of(case: Case, objects: Sequence[Json]) -> str | None:
    for live in objects:
        if (live["kind"], live["metadata"]["name"]) == (case.kind, case.name):
            return str(live["metadata"]["uid"])
    return None


def outcome_of(uid_before: str | None, uid_after: str | None) -> Outcome:
    if uid_before is None:
        return Outcome.NEVER_CREATED if uid_after is None else Outcome.CREATED
    if uid_after is None:
        return Outcome.GONE
    return Outcome.SURVIVES if uid_after == uid_before else Outcome.RECREATED


def fault_of(case: Case, plan: Plan) -> str | None:
    resource = plan.resources.get(case.resource)
    action = resource["action"] if resource else ABSENT
    if action not in case.actions:
        return f"is {action}"
    if (case.resource in plan.warned("DataLoss")) != case.loses_data:
        return f"has {'no' if case.loses_data else 'a'} DataLoss warning"
    return None
