"""`driftgate validate` on a repository, beside `kubectl apply --dry-run=server` on a sample."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .inputs import yaml_file
from .operators import MISORDERED
from .programs import BenchmarkError, Row, run
from .repository import ROUND, Repository
from .runs import medians, timed
from .setting import Setting

OBJECTS = 10_000
SMALL_SAMPLE, LARGE_SAMPLE = ROUND, 4 * ROUND
TARGET = 100
DRY_RUN = ("kubectl", "apply", "--dry-run=server")


@dataclass(frozen=True)
class Sample:
    path: Path
    objects: int

    def seconds(self) -> float:
        return timed(self.dry_run)

    def dry_run(self) -> None:
        accepted = run([*DRY_RUN, "-f", self.path]).count("created (server dry run)")
        if accepted != self.objects:
            raise BenchmarkError(f"the API server accepted {accepted} of {self.objects} objects")


def sample(setting: Setting, repository: Repository, objects: int) -> Sample:
    text = yaml_file(repository.objects[:objects])
    return Sample(setting.write(f"validate-sample-{objects}.yaml", text), objects)


def scaled_seconds(small: Sample, large: Sample) -> float:
    """What kubectl would take for all the objects.

    Both samples pay once for starting and for each kind's schema, so only their difference
    is multiplied.
    """
    few, many = small.seconds(), large.seconds()
    per_object = (many - few) / (large.objects - small.objects)
    return many + per_object * (OBJECTS - large.objects)


def install(folder: Path) -> None:
    # Not `apply`, whose annotation cannot hold the largest CRDs.
    run(["kubectl", "create", "-f", folder / "namespaces.yaml", "-Rf", folder / "crds"])
    run(["kubectl", "wait", "--for=condition=Established", "--timeout=120s", "crd", "--all"])


def dry_run_log(path: Path, status: int) -> str:
    """At this verbosity, kubectl logs each wait of over 50 ms for its own rate limit."""
    command: list[str | Path] = [*DRY_RUN, "-v=3", "-f", path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != status:
        raise BenchmarkError(f"kubectl exited with {done.returncode} on {path}: {done.stderr}")
    return done.stderr


def check_kubectl(large: Sample, broken: Path) -> None:
    """Also warms kubectl's caches, and has the server compile each kind's rules."""
    if "client-side throttling" in dry_run_log(large.path, status=0):
        raise BenchmarkError("kubectl throttles itself, so its time is not the server's")
    if MISORDERED not in dry_run_log(broken, status=1):
        raise BenchmarkError("the API server did not refuse the broken object by its rule")


def check_driftgate(binary: Path, folder: Path, broken: Path, documents: int) -> None:
    command: list[str | Path] = [binary, "validate", "--output=json", folder]
    sound = json.loads(run(command))
    if sound["counts"] != {"accepted": documents, "refused": 0, "unchecked": 0}:
        raise BenchmarkError(f"wrong counts for {documents} sound objects: {sound['counts']}")
    # Any rule that was given up on would be a warning.
    if sound["warnings"]:
        raise BenchmarkError(f"warnings about sound objects: {sound['warnings'][:3]}")
    refusals = json.loads(run([*command, broken], status=1))["refusals"]
    if [(r["reason"], MISORDERED in r["message"]) for r in refusals] != [("RuleFailed", True)]:
        raise BenchmarkError(f"wrong refusals for one broken rule: {refusals[:3]}")


def driftgate_seconds(binary: Path, folder: Path, documents: int) -> float:
    def validate() -> None:
        report = run([binary, "validate", folder])
        if f" {documents} accepted" not in report.replace(",", ""):
            raise BenchmarkError(f"wrong report: {report[-300:]}")

    return timed(validate)


def measure(setting: Setting) -> Iterator[Row]:
    repository, folder = Repository(OBJECTS), setting.folder / "validate"
    for name, text in repository.files().items():
        setting.write(f"validate/{name}", text)
    broken = setting.write("validate-broken.yaml", yaml_file([repository.broken_object()]))
    small, large = (sample(setting, repository, n) for n in (SMALL_SAMPLE, LARGE_SAMPLE))
    # Driftgate judges the CRDs and Namespaces too. The API server has them before it is timed.
    documents = OBJECTS + len(repository.crds) + len(repository.namespaces)

    install(folder)
    check_kubectl(large, broken)
    check_driftgate(setting.binary, folder, broken, documents)
    ours, peer = medians(
        partial(driftgate_seconds, setting.binary, folder, documents),
        partial(scaled_seconds, small, large),
    )
    crd_bytes = sum(path.stat().st_size for path in folder.glob("crds/*/*"))
    yield Row(
        f"`driftgate validate`, whole process, {OBJECTS:,} objects, a third with CEL rules, "
        f"among {crd_bytes / 1e6:.1f} MB of CRDs",
        f"{ours * 1e3:,.0f} ms",
        f"`kubectl apply --dry-run=server`: {peer:.1f} s (scaled from {LARGE_SAMPLE} objects)",
        f"{peer / ours:.0f}×",
        f"at least {TARGET}×",
        peer >= TARGET * ours,
    )
