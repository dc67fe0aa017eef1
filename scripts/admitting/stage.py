"""Sets the cluster up for trials, and puts them to it as dry runs."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from oracle.api import ApiServer, Json, root_of
from refusing import kubectl
from refusing.cluster import has_null, send
from refusing.record import without_values

from .case import Case

PATIENCE_SECONDS = 60
# Admission reads Namespaces and LimitRanges from caches, which trail the store by milliseconds.
CACHE_SECONDS = 0.5


@dataclass
class Trial:
    topic: str
    manifest: Json
    mode: str
    earlier: Json = None
    """What is applied before the rules are, which makes the trial an update."""
    crds: list[Json] = field(default_factory=list)
    context: list[Json] = field(default_factory=list)
    pod: Json = None
    """The Pod that the workload would make."""
    is_served: bool = True

    def needs_kubectl(self) -> bool:
        """Whether kubectl would do more than pass the manifest on."""
        is_reworked = self.mode == "client-side" and (self.earlier or has_null(self.manifest))
        return bool(is_reworked) or has_respelled_number(self.manifest) or not self.is_served


def has_respelled_number(value: Json) -> bool:
    """kubectl writes 80.0 as 80, and may round a number that a double does not hold."""
    if isinstance(value, dict | list):
        return any(map(has_respelled_number, value.values() if isinstance(value, dict) else value))
    if isinstance(value, float):
        return value.is_integer()
    return isinstance(value, int) and abs(value) > 2**53


def resource(api_version: str, kind: str, name: str, namespace: str = "", **body: Json) -> Json:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    metadata |= body.pop("metadata", {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata} | body


def plural(kind: str) -> str:
    endings = {"y": "ies", "s": "ses"}
    return kind.lower()[:-1] + endings.get(kind[-1], f"{kind[-1]}s")


def collection(manifest: Json) -> str:
    namespace = manifest["metadata"].get("namespace")
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root_of(manifest['apiVersion'])}{scope}/{plural(manifest['kind'])}"


def url(manifest: Json) -> str:
    return f"{collection(manifest)}/{manifest['metadata']['name']}"


def wait_until(is_ready: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_ready():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.05)


class Stage:
    """Serves one family."""

    def __init__(self, server: ApiServer, family: str, seed: int) -> None:
        self.server, self.family, self.seed = server, family, seed
        self.minor = server.minor()
        self.case_count = 0
        self.kept = 0
        self.dropped: Counter[str] = Counter()
        """Why the server took no such schema, rule, policy or LimitRange."""

    def apply(self, manifest: Json, mode: str = "server-side") -> str:
        return send(self.server, collection(manifest), manifest, mode, dry_run=False)

    def dry_run(self, manifest: Json, mode: str = "server-side") -> str:
        return send(self.server, collection(manifest), manifest, mode, dry_run=True)

    def require(self, *manifests: Json) -> None:
        for manifest in manifests:
            if complaint := self.apply(manifest):
                raise SystemExit(f"the server does not store {url(manifest)}: {complaint}")

    def acceptable(self, manifests: list[Json]) -> list[Json]:
        """Those that the server would store."""
        kept = []
        for manifest in manifests:
            if complaint := self.dry_run(manifest):
                self.drop(complaint)
            else:
                kept.append(manifest)
        self.kept += len(kept)
        return kept

    def drop(self, complaint: str) -> None:
        cause = complaint.split("ERROR: ")[-1].split("\n")[0].split(": ", 1)[-1]
        self.dropped[without_values(cause)[:100]] += 1

    def remove(self, *manifests: Json) -> None:
        for manifest in manifests:
            self.server.call("DELETE", url(manifest))

    def store_earlier(self, trials: list[Trial]) -> None:
        """A trial whose earlier object is refused goes on as a creation."""
        for trial in trials:
            if trial.earlier and self.apply(trial.earlier, trial.mode):
                trial.earlier = None

    def has_valid_pod(self, trial: Trial) -> bool:
        """A Pod that is refused even where nothing is enforced says nothing about admission."""
        if not trial.pod:
            return True
        metadata = trial.pod["metadata"] | {"namespace": "default"}
        return not self.dry_run(trial.pod | {"metadata": metadata})

    def cases(self, trials: list[Trial]) -> Iterator[Case]:
        """kubectl does not say which object a warning is about, so those trials record none."""
        trials = list(filter(self.has_valid_pod, trials))
        for trial in trials:
            if not trial.needs_kubectl():
                complaint = self.dry_run(trial.manifest, trial.mode)
                yield self.case(trial, complaint, self.server.last_warnings)
        for mode in ("client-side", "server-side"):
            slow = [trial for trial in trials if trial.mode == mode and trial.needs_kubectl()]
            complaints = kubectl.complaints([trial.manifest for trial in slow], mode)
            for trial, complaint in zip(slow, complaints, strict=True):
                yield self.case(trial, complaint, [])

    def case(self, trial: Trial, complaint: str, warnings: list[str]) -> Case:
        self.case_count += 1
        request = {
            "kubernetesVersion": f"1.{self.minor}",
            "mode": trial.mode,
            "local": trial.manifest,
            "remote": trial.earlier and self.server.get(url(trial.earlier)),
            "crds": trial.crds,
            "context": trial.context,
        }
        return Case(
            id=f"{self.family}-{self.minor}-{self.seed}-{self.case_count}",
            family=self.family,
            topic=trial.topic,
            request={key: value for key, value in request.items() if value},
            complaint=complaint,
            policy_warnings=[text for text in warnings if "ValidatingAdmissionPolicy" in text],
            pod_complaint=self.dry_run(trial.pod) if trial.pod and not complaint else "",
        )
