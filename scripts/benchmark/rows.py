"""The measurements. Each checks the answers it times, and yields rows of the table."""

import json
import os
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from . import history, inputs, snapshots
from .inputs import Json
from .programs import BenchmarkError, Load, Row, Server, run, serve, wrk

MERGE_MODES = ("three-way", "client-side", "server-side")
SAMPLED_CLUSTERS = 8
CONCURRENT_PLANS = 2
MEGABYTE = 1e6


@dataclass(frozen=True)
class PlanCost:
    seconds: float
    peak_bytes: int
    request_bytes: int


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def check_plan(answer: str | bytes, clusters: int) -> None:
    plan = json.loads(answer)
    touched = plan["counts"]["create"] + plan["counts"]["update"]
    if (plan["strategy"], touched) != ("PipelineSync", clusters * inputs.OBJECTS_PER_CLUSTER):
        raise BenchmarkError(f"wrong plan: {plan['strategy']}, {plan['counts']}")


@dataclass
class Benchmark:
    binary: Path
    bare: Path
    folder: Path
    clusters: int
    seconds: int

    def write(self, name: str, content: str | Json) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def service(self, *flags: str) -> AbstractContextManager[Server]:
        database = f"--database-url=sqlite://{self.folder}/history.db"
        return serve(lambda address: [self.binary, "serve", "--listen", address, database, *flags])

    @cached_property
    def live_deployment(self) -> Json:
        """The large Deployment after a life in the cluster: applied, migrated, edited by hand."""
        manifest = json.dumps(inputs.large_deployment(upgraded=False))
        name = "deployment/orders"
        run(["kubectl", "apply", "-f-"], manifest)
        run(["kubectl", "apply", "--server-side", "--force-conflicts", "-f-"], manifest)
        run(["kubectl", "scale", name, "--replicas=6"])
        run(["kubectl", "label", name, "cost-centre=cc-310"])
        run(["kubectl", "set", "env", name, "--containers=app", "TRACING=on", "POOL_SIZE=40"])
        run(["kubectl", "set", "env", name, "--containers=gateway", "--field-manager=mesh", "A=b"])
        counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        available = {"type": "Available", "status": "True", "reason": "MinimumReplicasAvailable"}
        status = json.dumps({"status": dict.fromkeys(counts, 6) | {"conditions": [available]}})
        run(["kubectl", "patch", name, "--subresource=status", "--type=merge", "-p", status])
        live: Json = json.loads(run(["kubectl", "get", name, "--show-managed-fields", "-ojson"]))
        return live

    @cached_property
    def fleet(self) -> inputs.Fleet:
        return inputs.Fleet()

    def cluster_file(self, side: str, number: int) -> Path:
        name = f"{side}/{inputs.cluster_name(number)}/shop.yaml"
        return self.write(name, self.fleet.file(side, number))

    def plan_request(self, clusters: int) -> bytes:
        return self.write(f"plan-{clusters}.json", self.fleet.request(clusters)).read_bytes()

    @cached_property
    def kubectl_diff_seconds(self) -> float:
        """The median over a sample of clusters, each a namespace, with kubectl's caches warm."""
        times = []
        for number in range(1 + SAMPLED_CLUSTERS):
            namespace = inputs.cluster_name(number)
            run(["kubectl", "create", "namespace", namespace])
            flags = ["--server-side", "--namespace", namespace, "-f"]
            run(["kubectl", "apply", *flags, self.cluster_file("running", number)])
            desired = str(self.cluster_file("desired", number))
            command = ["kubectl", "diff", "--concurrency=4", *flags, desired]
            times.append(timed(partial(run, command, status=1)))
        return statistics.median(times[1:])

    def plan_cost(self, clusters: int, repeats: int) -> PlanCost:
        """Memory is that of a new process after its first plan; time, the median of later ones."""
        body = self.plan_request(clusters)
        with self.service(f"--max-body-bytes={max(2 * len(body), 64 << 20)}") as server:
            first = server.post("/v1/plan", body)
            peak = server.peak_memory()
            check_plan(first, clusters)
            times = [repeat_plan(server, body, first) for _ in range(repeats)]
        return PlanCost(statistics.median(times), peak, len(body))

    @cached_property
    def fleet_cost(self) -> PlanCost:
        return self.plan_cost(self.clusters, repeats=9)

    def merge(self) -> Iterator[Row]:
        local = inputs.large_deployment(upgraded=True)
        new_image = local["spec"]["template"]["spec"]["containers"][0]["image"]
        request = {"local": local, "remote": self.live_deployment}
        bodies = {
            mode: self.write(f"merge-{mode}.json", {"mode": mode, **request})
            for mode in MERGE_MODES
        }
        dry_run = Load(
            url=f"{os.environ['KUBE_URL']}/apis/apps/v1/namespaces/default/deployments/orders"
            "?dryRun=All&fieldManager=kubectl&force=true",
            body=self.write("dry-run.json", local),
            expected=new_image,
            method="PATCH",
            content_type="application/apply-patch+yaml",
            token=os.environ["KUBE_TOKEN"],
        )
        api = self.rate(dry_run)
        with serve(lambda address: [self.bare, address]) as server:
            bare = self.rate(Load(server.url("/v1/merge"), bodies["three-way"], '"managedFields"'))
        with self.service() as server:
            for mode, body in bodies.items():
                ours = self.rate(Load(server.url("/v1/merge"), body, f'"after":"{new_image}"'))
                work = f"`POST /v1/merge`, {mode}, {body.stat().st_size / 1e3:.0f} KB"
                row = partial(Row, work, f"{ours:,.0f}/s")
                dry_runs, echoes = (
                    f"API server dry runs: {api:,.0f}/s",
                    f"bare route: {bare:,.0f}/s",
                )
                yield row(dry_runs, f"{ours / api:.1f}×", "at least 30×", ours >= 30 * api)
                yield row(echoes, f"{ours / bare:.2f}×", "at least ⅓", 3 * ours >= bare)

    def rate(self, load: Load) -> float:
        wrk(load, seconds=1)  # Warms caches, pools and the allocator.
        return wrk(load, self.seconds).per_second

    def plan(self) -> Iterator[Row]:
        kubectl, cost = self.clusters * self.kubectl_diff_seconds, self.fleet_cost
        yield Row(
            f"`POST /v1/plan`, {self.clusters} clusters × {inputs.OBJECTS_PER_CLUSTER} objects",
            f"{cost.seconds * 1e3:,.0f} ms",
            f"`kubectl diff` for each: {kubectl:.1f} s (scaled from {SAMPLED_CLUSTERS} clusters)",
            f"{kubectl / cost.seconds:.0f}×",
            "at least 200×",
            kubectl >= 200 * cost.seconds,
        )

    def memory(self) -> Iterator[Row]:
        cost = self.fleet_cost
        yield Row(
            "that plan's peak memory, whole process",
            f"{cost.peak_bytes / MEGABYTE:,.0f} MB",
            f"its request: {cost.request_bytes / MEGABYTE:.1f} MB",
            f"{cost.peak_bytes / cost.request_bytes:.1f}×",
            "under 15×",
            cost.peak_bytes < 15 * cost.request_bytes,
        )

    def scale(self) -> Iterator[Row]:
        small, large = self.fleet_cost, self.plan_cost(10 * self.clusters, repeats=3)
        for what, unit, few, many in (
            ("time", "ms", small.seconds * 1e3, large.seconds * 1e3),
            ("peak memory", "MB", small.peak_bytes / MEGABYTE, large.peak_bytes / MEGABYTE),
        ):
            yield Row(
                f"{10 * self.clusters:,} clusters, {what}",
                f"{many:,.0f} {unit}",
                f"{self.clusters} clusters: {few:,.0f} {unit}",
                f"{many / few:.1f}×",
                "under 12×",
                many < 12 * few,
            )

    def latency(self) -> Iterator[Row]:
        watched = inputs.large_deployment(upgraded=False) | {"status": {"readyReplicas": 4}}
        small = self.write("hash.json", {"resources": watched, "watchFields": ["status"]})
        large, finished = self.plan_request(self.clusters), threading.Event()
        with self.service() as server, ThreadPoolExecutor(CONCURRENT_PLANS) as pool:
            digest = json.loads(server.post("/v1/hash", small.read_bytes()))["hash"]
            load = Load(server.url("/v1/hash"), small, digest, pause_ms=5)
            plan = server.post("/v1/plan", large)
            check_plan(plan, self.clusters)

            def keep_planning() -> None:
                while not finished.is_set():
                    repeat_plan(server, large, plan)

            idle = wrk(load, seconds=2).p99_ms
            planners = [pool.submit(keep_planning) for _ in range(CONCURRENT_PLANS)]
            try:
                busy = wrk(load, self.seconds).p99_ms
            finally:
                finished.set()
            for planner in planners:
                planner.result()
        yield Row(
            f"`POST /v1/hash`, p99 while {CONCURRENT_PLANS} clients send that plan",
            f"{busy:.1f} ms",
            f"with no plans: {idle:.1f} ms",
            f"{busy:.1f} ms",
            "under 50 ms",
            busy < 50,
        )

    def cli(self) -> Iterator[Row]:
        sides = [self.cluster_file(side, 0) for side in ("running", "desired")]
        command: list[str | Path] = [self.binary, "plan", *sides]
        check_plan(run([*command, "--output=json"]), clusters=1)
        ours = statistics.median(timed(partial(run, command)) for _ in range(30))
        kubectl = self.kubectl_diff_seconds
        yield Row(
            "`driftgate plan`, one cluster, whole process",
            f"{ours * 1e3:.1f} ms",
            f"`kubectl diff`: {kubectl * 1e3:.0f} ms",
            f"{kubectl / ours:.0f}×",
            "over 10×",
            kubectl > 10 * ours,
        )


def repeat_plan(server: Server, body: bytes, expected: bytes) -> float:
    """The seconds from connecting to having read the whole answer."""
    start = time.perf_counter()
    answer = server.post("/v1/plan", body)
    seconds = time.perf_counter() - start
    if answer != expected:
        raise BenchmarkError("the same request gave another plan")
    return seconds


MEASUREMENTS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    "merge": Benchmark.merge,
    "plan": Benchmark.plan,
    "memory": Benchmark.memory,
    "scale": Benchmark.scale,
    "latency": Benchmark.latency,
    "cli": Benchmark.cli,
    "history": lambda bench: history.measure(bench.binary, bench.folder, bench.seconds),
    "snapshots": lambda bench: snapshots.measure(bench.binary, bench.clusters),
}
NEED_API_SERVER = {"merge", "plan", "cli"}
NEED_WRK = {"merge", "latency", "history"}
