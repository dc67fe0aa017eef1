"""Plans of a fleet: beside `kubectl diff`, as the fleet grows, and as a neighbour."""

import json
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .inputs import OBJECTS_PER_CLUSTER, Fleet, cluster_name, large_deployment
from .programs import BenchmarkError, Load, Row, Server, run, wrk
from .runs import in_turn, medians, timed
from .setting import Setting

SAMPLED_CLUSTERS = 5
CONCURRENT_PLANS = 2
MEGABYTE = 1e6
SIDES = ("running", "desired")


@dataclass(frozen=True)
class Case:
    name: str
    fleet: Fleet
    description: str
    target: int
    """How many times faster than kubectl."""

    def request(self, setting: Setting, clusters: int) -> bytes:
        path = setting.write(f"{self.name}-{clusters}.json", self.fleet.request(clusters))
        return path.read_bytes()

    def cluster_files(self, setting: Setting, number: int) -> list[Path]:
        """The running file and the desired one."""
        folder = f"{self.name}/{cluster_name(number)}"
        return [setting.write(f"{folder}/{s}.yaml", self.fleet.file(s, number)) for s in SIDES]


DISTINCT = Case("plan", Fleet(), "no two documents equal", 500)
SHARED = Case("plan-shared", Fleet(named_every=10), "nine documents in ten shared", 1500)


@dataclass(frozen=True)
class PlanCost:
    seconds: float
    peak_bytes: float


def service_for(setting: Setting, body: bytes) -> AbstractContextManager[Server]:
    return setting.service(f"--max-body-bytes={max(2 * len(body), 64 << 20)}")


def check_plan(answer: str | bytes, clusters: int) -> None:
    plan = json.loads(answer)
    touched = plan["counts"]["create"] + plan["counts"]["update"]
    expected = ("PipelineSync", clusters * OBJECTS_PER_CLUSTER, 0)
    if (plan["strategy"], touched, plan["refused"]) != expected:
        found = f"{plan['strategy']}, {plan['counts']}, {plan['refused']} refused"
        raise BenchmarkError(f"wrong plan: {found}")


def check_refusals(setting: Setting, body: bytes) -> None:
    """A port out of range in the last cluster must get exactly that one object refused."""
    request = json.loads(body)
    files = request["desired"]["files"]
    last = max(files)
    files[last] = files[last].replace("containerPort: 7000", "containerPort: 70000")
    with service_for(setting, body) as server:
        refused = json.loads(server.post("/v1/plan", json.dumps(request).encode()))["refused"]
    if refused != 1:
        raise BenchmarkError(f"a plan with one broken object refused {refused}")


def repeat_plan(server: Server, body: bytes, expected: bytes) -> float:
    """The seconds from connecting to having read the whole answer."""
    start = time.perf_counter()
    answer = server.post("/v1/plan", body)
    seconds = time.perf_counter() - start
    if answer != expected:
        raise BenchmarkError("the same request gave another plan")
    return seconds


def plan_cost(setting: Setting, body: bytes, clusters: int) -> PlanCost:
    """One run, in a new process: the memory after its first plan, and the time of its second."""
    with service_for(setting, body) as server:
        first = server.post("/v1/plan", body)
        peak = server.peak_memory()
        check_plan(first, clusters)
        return PlanCost(repeat_plan(server, body, first), peak)


def median_cost(costs: list[PlanCost]) -> PlanCost:
    return PlanCost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.peak_bytes for cost in costs),
    )


class KubectlDiff:
    """Clusters of a fleet, each as a namespace of the API server that has its running side."""

    def __init__(self, setting: Setting, case: Case, clusters: int, prefix: str) -> None:
        self.commands: list[list[str | Path]] = []
        for number in range(clusters):
            namespace = f"{prefix}-{number}"
            running, desired = case.cluster_files(setting, number)
            flags = ["--server-side", "--namespace", namespace, "-f"]
            run(["kubectl", "create", "namespace", namespace])
            run(["kubectl", "apply", *flags, running])
            self.commands.append(["kubectl", "diff", "--concurrency=4", *flags, desired])
        self.diff(self.commands[0])  # Warms kubectl's caches.

    @staticmethod
    def diff(command: list[str | Path]) -> None:
        compared = run(command, status=1).count("\n+++ ")
        if compared != OBJECTS_PER_CLUSTER:
            raise BenchmarkError(f"kubectl diff found {compared} changed objects")

    def seconds_per_cluster(self) -> float:
        return statistics.median(timed(partial(self.diff, command)) for command in self.commands)


def kubectl_row(setting: Setting, case: Case) -> Row:
    clusters, body = setting.clusters, case.request(setting, setting.clusters)
    check_refusals(setting, body)
    kubectl = KubectlDiff(setting, case, SAMPLED_CLUSTERS, prefix=case.name)
    ours, peer = medians(
        lambda: plan_cost(setting, body, clusters).seconds,
        lambda: clusters * kubectl.seconds_per_cluster(),
    )
    return Row(
        f"`POST /v1/plan`, {clusters} clusters × {OBJECTS_PER_CLUSTER} objects, {case.description}",
        f"{ours * 1e3:,.0f} ms",
        f"`kubectl diff` for each: {peer:.1f} s (scaled from {SAMPLED_CLUSTERS} clusters)",
        f"{peer / ours:,.0f}×",
        f"at least {case.target:,}×",
        peer >= case.target * ours,
    )


def beside_kubectl(setting: Setting) -> Iterator[Row]:
    for case in (DISTINCT, SHARED):
        yield kubectl_row(setting, case)


def memory(setting: Setting) -> Iterator[Row]:
    body = DISTINCT.request(setting, setting.clusters)
    [peak] = medians(lambda: plan_cost(setting, body, setting.clusters).peak_bytes)
    yield Row(
        f"the plan of {setting.clusters} clusters, peak memory, whole process",
        f"{peak / MEGABYTE:,.0f} MB",
        f"its request: {len(body) / MEGABYTE:.1f} MB",
        f"{peak / len(body):.1f}×",
        "under 15×",
        peak < 15 * len(body),
    )


def scale(setting: Setting) -> Iterator[Row]:
    sizes = (setting.clusters, 10 * setting.clusters)
    contenders = (partial(plan_cost, setting, DISTINCT.request(setting, n), n) for n in sizes)
    small, large = map(median_cost, in_turn(*contenders))
    for what, unit, few, many in (
        ("time", "ms", small.seconds * 1e3, large.seconds * 1e3),
        ("peak memory", "MB", small.peak_bytes / MEGABYTE, large.peak_bytes / MEGABYTE),
    ):
        yield Row(
            f"{sizes[1]:,} clusters, {what}",
            f"{many:,.0f} {unit}",
            f"{sizes[0]} clusters: {few:,.0f} {unit}",
            f"{many / few:.1f}×",
            "under 11×",
            many < 11 * few,
        )


def p99_while_planning(server: Server, load: Load, seconds: int, body: bytes, plan: bytes) -> float:
    finished = threading.Event()

    def keep_planning() -> None:
        while not finished.is_set():
            repeat_plan(server, body, plan)

    with ThreadPoolExecutor(CONCURRENT_PLANS) as pool:
        planners = [pool.submit(keep_planning) for _ in range(CONCURRENT_PLANS)]
        try:
            p99_ms = wrk(load, seconds).p99_ms
        finally:
            finished.set()
        for planner in planners:
            planner.result()
    return p99_ms


def latency(setting: Setting) -> Iterator[Row]:
    watched = large_deployment(upgraded=False) | {"status": {"readyReplicas": 4}}
    small = setting.write("hash.json", {"resources": watched, "watchFields": ["status"]})
    large = DISTINCT.request(setting, setting.clusters)
    with service_for(setting, large) as server:
        digest = json.loads(server.post("/v1/hash", small.read_bytes()))["hash"]
        load = Load(server.url("/v1/hash"), small, digest, pause_ms=5)
        plan = server.post("/v1/plan", large)
        check_plan(plan, setting.clusters)
        busy, idle = medians(
            partial(p99_while_planning, server, load, setting.seconds, large, plan),
            lambda: wrk(load, seconds=1).p99_ms,
        )
    yield Row(
        f"`POST /v1/hash`, p99 while {CONCURRENT_PLANS} clients send that plan",
        f"{busy:.1f} ms",
        f"with no plans: {idle:.1f} ms",
        f"{busy:.1f} ms",
        "under 50 ms",
        busy < 50,
    )


def command_line(setting: Setting) -> Iterator[Row]:
    command: list[str | Path] = [setting.binary, "plan", *DISTINCT.cluster_files(setting, 0)]
    check_plan(run([*command, "--output=json"]), clusters=1)
    kubectl = KubectlDiff(setting, DISTINCT, clusters=1, prefix="cli")
    ours, peer = medians(partial(timed, partial(run, command)), kubectl.seconds_per_cluster)
    yield Row(
        "`driftgate plan`, one cluster, whole process",
        f"{ours * 1e3:.1f} ms",
        f"`kubectl diff`: {peer * 1e3:.0f} ms",
        f"{peer / ours:.0f}×",
        "over 10×",
        peer > 10 * ours,
    )
