"""Puts trials to the API server as dry runs, and writes down its verdicts."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from oracle.api import ApiServer, Json, root_of
from oracle.edits import REMOVE
from oracle.play import APPLY

from . import kubectl
from .catalogue import NAMESPACE, Seed
from .record import Record
from .sweep import Trial, Way

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
MERGE_PATCH = "application/merge-patch+json"
ADMIN_ACCESS = {"resource.kubernetes.io/admin-access": "true"}
STANDING = {"metadata": {"name": "standing"}}
# What seeds refer to. Quotas and limits are kept in a namespace where they touch nothing.
FIXTURES: list[tuple[str, Json]] = [
    ("/api/v1/namespaces", {"metadata": {"name": NAMESPACE, "labels": ADMIN_ACCESS}}),
    ("/api/v1/namespaces", {"metadata": {"name": "limited"}}),
    (
        "/apis/scheduling.k8s.io/v1/priorityclasses",
        STANDING | {"value": 100, "preemptionPolicy": "Never"},
    ),
    (
        "/apis/node.k8s.io/v1/runtimeclasses",
        STANDING | {"handler": "a", "overhead": {"podFixed": {"cpu": "100m"}}},
    ),
    (
        "/apis/storage.k8s.io/v1/storageclasses",
        STANDING | {"provisioner": "a", "allowVolumeExpansion": True},
    ),
]
REMOVAL_SECONDS = 30


def collection(seed: Seed) -> str:
    kind = seed.kind
    namespace = f"/namespaces/{seed.manifest['metadata']['namespace']}" if kind.namespaced else ""
    return f"{root_of(kind.api_version)}{namespace}/{kind.plural}"


def has_null(value: Json) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_null, value.values() if isinstance(value, dict) else value))
    return value is None


def needs_kubectl(trial: Trial, manifest: Json) -> bool:
    """Whether kubectl would do more than pass the manifest on."""
    if trial.way.mode == "client-side" and (trial.way.is_update or has_null(manifest)):
        return True
    # It writes 80.0 as 80, and a number past 64 bits with fewer digits.
    if any(isinstance(edit.value, float) or edit.value == 2**63 for edit in trial.change):
        return True
    metadata = manifest.get("metadata")
    if not isinstance(metadata, dict):
        return True
    name, annotations = metadata.get("name"), metadata.get("annotations", {})
    return not (
        isinstance(name, str)
        and re.fullmatch(r"[\w:-][\w.:-]*", name, re.ASCII)
        and metadata.get("namespace") == trial.seed.manifest["metadata"].get("namespace")
        and isinstance(annotations, dict)
        and all(isinstance(text, str) for text in annotations.values())
    )


def with_last_applied(manifest: Json) -> Json:
    metadata = manifest["metadata"]
    annotations = metadata.get("annotations", {})
    applied = manifest | {"metadata": metadata | {"annotations": annotations}}
    text = json.dumps(applied, separators=(",", ":"), sort_keys=True, ensure_ascii=False) + "\n"
    return manifest | {"metadata": metadata | {"annotations": annotations | {LAST_APPLIED: text}}}


def send(server: ApiServer, collection: str, manifest: Json, mode: str, dry_run: bool) -> str:
    """Sends what kubectl would, and gives the server's complaint if it has one."""
    query = "fieldValidation=Strict" + ("&dryRun=All" if dry_run else "")
    if mode == "client-side":
        path = f"{collection}?fieldManager=kubectl-client-side-apply&{query}"
        status, answer = server.call("POST", path, with_last_applied(manifest))
    else:
        name = manifest["metadata"]["name"]
        path = f"{collection}/{name}?fieldManager=kubectl&force=true&{query}"
        status, answer = server.call("PATCH", path, manifest, APPLY)
    if status in (HTTPStatus.OK, HTTPStatus.CREATED):
        return ""
    return str(answer.get("message", "the server hung up"))


def wait_until_established(server: ApiServer, url: str) -> None:
    """Some of a definition's fields can change until then."""
    deadline = time.monotonic() + REMOVAL_SECONDS
    while time.monotonic() < deadline:
        conditions = server.get(url)["status"].get("conditions") or []
        if any(one["type"] == "Established" and one["status"] == "True" for one in conditions):
            return
        time.sleep(0.05)
    raise SystemExit(f"{url} was never established")


class Cluster:
    def __init__(self, server: ApiServer, only_kubectl: bool) -> None:
        self.server, self.only_kubectl = server, only_kubectl
        self.minor = server.minor()
        for path, fixture in FIXTURES:
            server.call("POST", path, fixture)

    def apply(self, seed: Seed, manifest: Json, mode: str, dry_run: bool = True) -> str:
        return send(self.server, collection(seed), manifest, mode, dry_run)

    @contextmanager
    def stored(self, seed: Seed, mode: str) -> Iterator[Json]:
        """Keeps the seed in the cluster for a while, and gives it as the server holds it."""
        url = f"{collection(seed)}/{seed.manifest['metadata']['name']}"
        if complaint := self.apply(seed, seed.manifest, mode, dry_run=False):
            raise SystemExit(f"the server does not store {seed.name}: {complaint}")
        if seed.stored_status:
            self.server.call("PATCH", f"{url}/status", {"status": seed.stored_status}, MERGE_PATCH)
        if seed.kind.name == "CustomResourceDefinition":
            wait_until_established(self.server, url)
        try:
            yield self.server.get(url)
        finally:
            self.remove(seed, url)

    def remove(self, seed: Seed, url: str) -> None:
        """No controller runs, so finalizers are taken off here."""
        deadline = time.monotonic() + REMOVAL_SECONDS
        while self.server.call("DELETE", f"{url}?gracePeriodSeconds=0")[0] != HTTPStatus.NOT_FOUND:
            if time.monotonic() > deadline:
                raise SystemExit(f"{url} does not go away")
            _, left = self.server.call(
                "PATCH", url, {"metadata": {"finalizers": None}}, MERGE_PATCH
            )
            if seed.kind.name == "Namespace" and left["kind"] == "Namespace":
                self.server.call("PUT", f"{url}/finalize", left | {"spec": {}})

    def records(self, trials: list[Trial]) -> Iterator[Record]:
        creations: dict[Way, list[Trial]] = defaultdict(list)
        updates: dict[tuple[Seed, Way], list[Trial]] = defaultdict(list)
        for trial in sorted(trials, key=lambda trial: trial.seed.name):
            batch = updates[trial.seed, trial.way] if trial.way.is_update else creations[trial.way]
            batch.append(trial)
        for batch in creations.values():
            yield from self.judged(batch, None)
        for (seed, way), batch in updates.items():
            with self.stored(seed, way.mode) as remote:
                yield from self.judged(batch, remote)

    def judged(self, trials: list[Trial], remote: Json) -> Iterator[Record]:
        """The trials all have one mode."""
        mode, slow = trials[0].way.mode, []
        for trial in trials:
            manifest = trial.manifest()
            if self.only_kubectl or needs_kubectl(trial, manifest):
                slow.append(trial)
            else:
                yield self.record(trial, manifest, remote, self.apply(trial.seed, manifest, mode))
        manifests = [trial.manifest() for trial in slow]
        complaints = kubectl.complaints(manifests, mode)
        for trial, manifest, complaint in zip(slow, manifests, complaints, strict=True):
            yield self.record(trial, manifest, remote, complaint)

    def record(self, trial: Trial, manifest: Json, remote: Json, complaint: str) -> Record:
        request = {
            "kubernetesVersion": f"1.{self.minor}",
            "mode": trial.way.mode,
            "local": manifest,
        }
        update = "-update" if remote else ""
        return Record(
            name=f"{trial.seed.name}{update}-{trial.operator}-{trial.field.name}",
            kind=trial.seed.kind.name,
            field=str(trial.field),
            edits=[
                {"path": list(edit.path)} | ({} if edit.value == REMOVE else {"value": edit.value})
                for edit in trial.change
            ],
            request=request | ({"remote": remote} if remote else {}),
            complaint=complaint,
        )
