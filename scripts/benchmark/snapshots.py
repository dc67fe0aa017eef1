"""Snapshots on Postgres: a plan against stored ones, and what pushing a large cluster costs."""

import gzip
import http
import itertools
import json
import statistics
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from . import inputs
from .inputs import Json
from .plans import repeat_plan
from .postgres import Postgres, postgres
from .programs import BenchmarkError, Row, Server, serve
from .runs import RUNS, medians

OBJECTS_PER_SNAPSHOT = 2_000
EDITED_CLUSTER_EVERY = 5
LARGE_OBJECTS, AT_CLUSTERS = 50_000, 300
CHANGED_OBJECT_EVERY = 100
MEMORY_LIMIT = 1 << 30  # As in deploy/driftgate.yaml.
MEGABYTE = 1e6

KUBERNETES_VERSION = "1.33"
DEPLOYER = "argocd-controller"
CREATED = "2026-01-05T09:00:00Z"
SHOP_NAMESPACE = "default"  # The fleet's manifests name none.
NAMESPACES = [SHOP_NAMESPACE, *(f"team-{number:02}" for number in range(19))]
COVERS = {
    "kinds": ["ConfigMap", "Deployment.apps", "Namespace", "Service", "ServiceAccount"]
    + ["NetworkPolicy.networking.k8s.io", "RoleBinding.rbac.authorization.k8s.io"],
    "namespaces": ["*"],
}


# Objects as an API server gives them.

LIST_KEYS = ("containerPort", "port", "mountPath", "type", "name")
ATOMIC_FIELDS = {"selector", "podSelector", "nodeSelector", "tolerations", "ingress", "subjects"}
ATOMIC_FIELDS |= {"roleRef", "secretKeyRef", "fieldRef"}


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def field_set(value: Any) -> Json:
    """The fields of a value, as managedFields spell them."""
    if isinstance(value, dict):
        return {f"f:{k}": {} if k in ATOMIC_FIELDS else field_set(v) for k, v in value.items()}
    if isinstance(value, list):
        items = (item for item in value if isinstance(item, dict))
        return {f"k:{list_key(item)}": {".": {}, **field_set(item)} for item in items}
    return {}


def list_key(item: Json) -> str:
    key = next(key for key in LIST_KEYS if key in item)
    protocol = {"protocol": "TCP"} if key in ("containerPort", "port") else {}
    return compact({key: item[key], **protocol})


def managed(manifest: Json, manager: str, operation: str, fields: Json) -> Json:
    return {
        "manager": manager,
        "operation": operation,
        "apiVersion": manifest["apiVersion"],
        "time": CREATED,
        "fieldsType": "FieldsV1",
        "fieldsV1": field_set(fields),
    }


def run_deployment(live: Json) -> None:
    """Adds the server's defaults and the controller's status."""
    spec, pod = live["spec"], live["spec"]["template"]["spec"]
    surge = {"maxSurge": "25%", "maxUnavailable": "25%"}
    spec.setdefault("strategy", {"rollingUpdate": surge})["type"] = "RollingUpdate"
    spec |= {"revisionHistoryLimit": 10, "progressDeadlineSeconds": 600}
    pod |= {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always"}
    pod |= {"schedulerName": "default-scheduler", "serviceAccount": pod["serviceAccountName"]}
    for container in pod["containers"]:
        container["imagePullPolicy"] = "IfNotPresent"
        container["terminationMessagePath"] = "/dev/termination-log"
        container["terminationMessagePolicy"] = "File"
        for port in container.get("ports", []):
            port["protocol"] = "TCP"

    counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
    times = {"lastUpdateTime": CREATED, "lastTransitionTime": CREATED}
    conditions = [
        {"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable", **times},
        {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable", **times},
    ]
    status = dict.fromkeys(counts, spec.setdefault("replicas", 1))
    live["status"] = status | {"observedGeneration": 1, "conditions": conditions}
    entry = managed(live, "kube-controller-manager", "Update", {"status": live["status"]})
    live["metadata"]["managedFields"].append(entry | {"subresource": "status"})
    live["metadata"]["generation"] = 1


def run_service(live: Json) -> None:
    live["spec"] |= {"clusterIP": "10.96.4.17", "clusterIPs": ["10.96.4.17"]}
    live["spec"] |= {"ipFamilies": ["IPv4"], "ipFamilyPolicy": "SingleStack"}
    live["spec"] |= {"sessionAffinity": "None", "internalTrafficPolicy": "Cluster"}
    for port in live["spec"]["ports"]:
        port["protocol"] = "TCP"
    live["status"] = {"loadBalancer": {}}


def applied(manifest: Json) -> Json:
    """What a server-side apply leaves. `Template.fill` replaces each value between two @."""
    live: Json = json.loads(json.dumps(manifest))
    metadata = live["metadata"]
    owned = {key: value for key, value in live.items() if key not in ("apiVersion", "kind")}
    owned["metadata"] = {key: metadata[key] for key in ("labels", "annotations") if key in metadata}
    metadata["managedFields"] = [managed(live, DEPLOYER, "Apply", owned)]
    metadata |= {"uid": "@uid@", "resourceVersion": "@version@", "creationTimestamp": CREATED}
    if live["kind"] == "Namespace":
        live |= {"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}}
    else:
        metadata["namespace"] = "@namespace@"
    if live["kind"] == "Deployment":
        run_deployment(live)
    if live["kind"] == "Service":
        run_service(live)
    return live


def edit_by_hand(deployment: Json) -> None:
    """What `kubectl edit` leaves: another value, in a field that has another manager."""
    field = "terminationGracePeriodSeconds"
    deployment["spec"]["template"]["spec"][field] = 120
    entries = deployment["metadata"]["managedFields"]
    del entries[0]["fieldsV1"]["f:spec"]["f:template"]["f:spec"][f"f:{field}"]
    edit = {"spec": {"template": {"spec": {field: 120}}}}
    entries.append(managed(deployment, "kubectl-edit", "Update", edit))


class Template:
    """A live object's JSON. Filling text in is far quicker than serializing each object."""

    def __init__(self, live: Json) -> None:
        self.text = compact(live)

    def fill(self, random: Random, namespace: str, name: str = "") -> str:
        return (
            self.text.replace("@uid@", str(uuid.UUID(int=random.getrandbits(128), version=4)))
            .replace("@version@", str(random.randrange(10**7, 10**8)))
            .replace("@digest@", random.randbytes(32).hex())
            .replace("@namespace@", namespace)
            .replace("@name@", name)
        )


def template(api_version: str, kind: str, **content: object) -> Template:
    labels = {"app.kubernetes.io/name": "@name@", "app.kubernetes.io/managed-by": "Helm"}
    metadata = {"name": "@name@", "labels": labels, "annotations": {"checksum/values": "@digest@"}}
    manifest = {"apiVersion": api_version, "kind": kind, "metadata": metadata, **content}
    return Template(applied(manifest))


def small_deployment() -> Template:
    spec = next(inputs.service_objects(6, "shared", upgraded=True))["spec"]
    spec = json.loads(compact(spec).replace(inputs.SERVICES[6], "@name@"))
    return template("apps/v1", "Deployment", spec=spec)


def large_deployment() -> Template:
    spec = inputs.large_deployment(upgraded=False)["spec"]
    spec = json.loads(compact(spec).replace("orders", "@name@"))
    return template("apps/v1", "Deployment", spec=spec)


def config_map(settings: int) -> Template:
    random = Random(settings)
    lines = (f"feature.{n}.rollout: {random.randbytes(8).hex()}\n" for n in range(settings))
    return template("v1", "ConfigMap", data={"settings.yaml": "".join(lines)})


def small_objects() -> list[Template]:
    """What comes with an application's workload, at about 1 KB each."""
    pods, rbac = {"app": "@name@"}, "rbac.authorization.k8s.io"
    ports = [{"name": "grpc", "port": 7000, "targetPort": 7000}]
    policy = {
        "podSelector": {"matchLabels": pods},
        "policyTypes": ["Ingress"],
        "ingress": [{"from": [{"podSelector": {}}], "ports": [{"port": 7000, "protocol": "TCP"}]}],
    }
    return [
        template("v1", "Service", spec={"type": "ClusterIP", "selector": pods, "ports": ports}),
        template("v1", "ServiceAccount", automountServiceAccountToken=False),
        template("networking.k8s.io/v1", "NetworkPolicy", spec=policy),
        template(
            f"{rbac}/v1",
            "RoleBinding",
            roleRef={"apiGroup": rbac, "kind": "ClusterRole", "name": "view"},
            subjects=[{"kind": "ServiceAccount", "name": "@name@", "namespace": "@namespace@"}],
        ),
    ]


def bystanders(random: Random, mix: list[Template]) -> Iterator[str]:
    """The Namespaces, and then without end the objects of applications that no plan is about."""
    namespace, account = template("v1", "Namespace"), template("v1", "ServiceAccount")
    for name in NAMESPACES:
        yield namespace.fill(random, "", name)
        yield account.fill(random, name, "default")
    for number, home in enumerate(itertools.cycle(NAMESPACES)):
        for position, kind in enumerate(mix):
            yield kind.fill(random, home, f"app-{number}-{position}")


def shop(number: int, random: Random) -> list[str]:
    """The live objects of one cluster of the fleet, before its upgrade."""
    objects = [
        applied(manifest)
        for position in range(len(inputs.SERVICES))
        for manifest in inputs.service_objects(position, inputs.cluster_name(number), False)
    ]
    if number % EDITED_CLUSTER_EVERY == 0:
        edit_by_hand(objects[0])
    return [Template(live).fill(random, SHOP_NAMESPACE) for live in objects]


# The service.


@dataclass(frozen=True)
class Envelope:
    gzipped: bytes
    json_bytes: int
    objects: int


def envelope(objects: Iterable[str]) -> Envelope:
    listed = list(objects)
    head = f'"kubernetesVersion":"{KUBERNETES_VERSION}","covers":{compact(COVERS)}'
    text = f'{{{head},"objects":[{",".join(listed)}]}}'.encode()
    return Envelope(gzip.compress(text, compresslevel=1), len(text), len(listed))


def service(binary: Path, url: str, *flags: str) -> AbstractContextManager[Server]:
    return serve(
        lambda address: [binary, "serve", "--listen", address, "--database-url", url, *flags]
    )


def push(server: Server, cluster: str, snapshot: Envelope) -> None:
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    route = f"/v1/clusters/{cluster}/snapshot"
    status, answer = server.call(route, snapshot.gzipped, headers, "PUT")
    if status != http.HTTPStatus.OK or json.loads(answer)["objects"] != snapshot.objects:
        raise BenchmarkError(f"{route} gave {status}: {answer[:500]!r}")


# A plan against stored snapshots.


def plan_requests(shops: dict[str, list[str]]) -> tuple[bytes, bytes]:
    """The fleet's plan against snapshots, and with only the shops' live objects in the request."""
    request = inputs.Fleet().request(len(shops)) | {"kubernetesVersion": KUBERNETES_VERSION}
    # As JSON text, which is quicker to read than YAML. One body cannot hold so many values.
    dumps = {
        f"clusters/{cluster}/live.json": "\n".join(objects) for cluster, objects in shops.items()
    }
    stored = request | {"live": {"stored": True, "maxAgeSeconds": 86_400}}
    return compact(stored).encode(), compact(request | {"live": {"files": dumps}}).encode()


def check_plans(stored_answer: bytes, inline_answer: bytes, clusters: int) -> None:
    stored, inline = json.loads(stored_answer), json.loads(inline_answer)
    for target in stored["targets"]:
        if target.pop("snapshot")["cluster"] != target["name"]:
            raise BenchmarkError(f"{target['name']} was planned against another cluster")
    if stored != inline:
        raise BenchmarkError("snapshots and `live` in the request gave different plans")

    counts = stored["counts"]
    if counts["create"] + counts["update"] != clusters * inputs.OBJECTS_PER_CLUSTER:
        raise BenchmarkError(f"wrong plan: {counts}")
    for number, target in enumerate(stored["targets"]):
        edits = [edit for resource in target["resources"] for edit in resource.get("drift", [])]
        if len(edits) != (number % EDITED_CLUSTER_EVERY == 0):
            raise BenchmarkError(f"wrong drift in {target['name']}: {edits[:3]}")


def plan_row(binary: Path, database: Postgres, clusters: int) -> Row:
    random = Random(1)
    shops = {inputs.cluster_name(number): shop(number, random) for number in range(clusters)}
    stored, inline = plan_requests(shops)
    mix = [small_deployment(), config_map(4), config_map(8), config_map(12), *small_objects()]

    body_limit = f"--max-body-bytes={max(2 * len(inline), 64 << 20)}"
    with service(binary, database.url(), body_limit) as server:
        for cluster, objects in shops.items():
            everything = itertools.chain(objects, bystanders(random, mix))
            push(server, cluster, envelope(itertools.islice(everything, OBJECTS_PER_SNAPSHOT)))
        # Or Postgres would do this in the background, while the plans are timed.
        database.sql("VACUUM ANALYZE; CHECKPOINT")

        answers = {request: server.post("/v1/plan", request) for request in (stored, inline)}
        check_plans(answers[stored], answers[inline], clusters)
        ours, peer = medians(*(partial(repeat_plan, server, *pair) for pair in answers.items()))
    return Row(
        f"`POST /v1/plan`, {clusters} clusters × {inputs.OBJECTS_PER_CLUSTER} objects, "
        f"against snapshots of {OBJECTS_PER_SNAPSHOT:,} each",
        f"{ours * 1e3:,.0f} ms",
        f"`live` in the request: {peer * 1e3:,.0f} ms",
        f"{ours / peer:.2f}×",
        "at most 2×",
        ours <= 2 * peer,
    )


# Pushing a large cluster.


@dataclass(frozen=True)
class PushCost:
    seconds: float
    wal_bytes: float
    peak_bytes: float


def large_cluster(count: int) -> list[str]:
    """Objects of about 4 KB on average."""
    workloads = [*3 * [large_deployment()], *2 * [small_deployment()]]
    mix = [*workloads, config_map(8), config_map(100), *small_objects()]
    return list(itertools.islice(bystanders(Random(2), mix), count))


def with_changes(objects: list[str], seed: int) -> list[str]:
    """Gives one object in a hundred another resourceVersion, as any write to it would."""
    changed, field = objects.copy(), '"resourceVersion":"'
    for index in Random(seed).sample(range(len(objects)), len(objects) // CHANGED_OBJECT_EVERY):
        changed[index] = objects[index].replace(field, f"{field}1")
    return changed


def push_cost(server: Server, database: Postgres, snapshot: Envelope) -> PushCost:
    before = database.sql("SELECT pg_current_wal_lsn()").strip()
    start = time.perf_counter()
    push(server, "large", snapshot)
    seconds = time.perf_counter() - start
    wal_bytes = int(database.sql(f"SELECT pg_current_wal_lsn() - '{before}'"))
    if not wal_bytes:
        raise BenchmarkError("a push with changes wrote nothing")
    return PushCost(seconds, wal_bytes, server.peak_memory())


def push_in_turn(binary: Path, database: Postgres, editions: list[Envelope]) -> list[PushCost]:
    """To a new service and database: the first push, the next, and one after a checkpoint."""
    first, second, third = editions
    # The checkpoint puts the next timed one off until these pushes are over.
    database.sql("CREATE DATABASE pushes; CHECKPOINT")
    with service(binary, database.url("pushes")) as server:
        costs = [push_cost(server, database, first)]
        # Or autovacuum's WAL would be counted as that of a later push.
        database.sql("VACUUM ANALYZE", "pushes")
        costs.append(push_cost(server, database, second))
        # After a checkpoint, Postgres logs the whole of each page that it first touches.
        database.sql("CHECKPOINT")
        costs.append(push_cost(server, database, third))
    database.sql("DROP DATABASE pushes WITH (FORCE)")
    return costs


def median_cost(costs: Iterable[PushCost]) -> PushCost:
    return PushCost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def push_rows(binary: Path, database: Postgres, count: int) -> Iterator[Row]:
    objects = large_cluster(count)
    editions = [envelope(objects)]
    for seed in range(2):
        objects = with_changes(objects, seed)
        editions.append(envelope(objects))
    runs = [push_in_turn(binary, database, editions) for _ in range(RUNS)]
    first, again, after_checkpoint = map(median_cost, zip(*runs, strict=True))

    yield Row(
        f"pushing {count:,} objects, {editions[0].json_bytes / MEGABYTE:,.0f} MB of JSON: "
        "peak memory, whole process",
        f"{first.peak_bytes / MEGABYTE:,.0f} MB, in {first.seconds:.1f} s",
        f"its limit in `deploy/`: {MEMORY_LIMIT / MEGABYTE:,.0f} MB",
        f"{first.peak_bytes / MEMORY_LIMIT:.2f}×",
        "under 1 GiB",
        first.peak_bytes < MEMORY_LIMIT,
    )
    yield Row(
        "pushing that again with 1% changed: Postgres's WAL",
        f"{again.wal_bytes / MEGABYTE:,.2f} MB, in {again.seconds:.1f} s",
        f"the first push: {first.wal_bytes / MEGABYTE:,.1f} MB, in {first.seconds:.1f} s",
        f"{again.wal_bytes / first.wal_bytes:.3f}× "
        f"({after_checkpoint.wal_bytes / first.wal_bytes:.3f}× right after a checkpoint)",
        "under 0.1×",
        10 * again.wal_bytes < first.wal_bytes,
    )


def measure(binary: Path, clusters: int) -> Iterator[Row]:
    with postgres() as database:
        yield plan_row(binary, database, clusters)
    # WAL is counted for a whole server, so these get one that has nothing else to do.
    with postgres() as database:
        yield from push_rows(binary, database, LARGE_OBJECTS * clusters // AT_CLUSTERS)
