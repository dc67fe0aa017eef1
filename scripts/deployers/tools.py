"""Drives kubectl, Helm and `driftgate plan`."""

import argparse
import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.programs import ROOT
from oracle.api import Json

SETTLE_SECONDS = 60
SNAPSHOT_KINDS = "deployments,services,configmaps,secrets,persistentvolumeclaims"


class CheckError(Exception):
    """A program failed, or a plan is not what it has to be."""

    def __init__(self, headline: str, *details: str) -> None:
        super().__init__("\n    ".join([headline, *details]))


def program_to_check(description: str | None) -> Path:
    """Reads a check's command line, which can name another build than the debug one."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--program", type=Path, default=ROOT / "target/debug/driftgate")
    program: Path = parser.parse_args().program.resolve()
    if not program.is_file():
        raise SystemExit(f"{program} is missing: run cargo build, or give --program.")
    return program


def run(
    command: Sequence[str | Path], statuses: Sequence[int] = (0,)
) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        words = " ".join(map(str, command))
        raise CheckError(f"{words} exited with {done.returncode}: {done.stderr.strip()}")
    return done


def name_of(resource: Json) -> str:
    """Such as Service/web, for a resource of a plan."""
    return f"{resource['kind']}/{resource['name']}"


def as_list(objects: Sequence[Json]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


def write_chart(folder: Path, templates: Mapping[str, str]) -> Path:
    (folder / "templates").mkdir(parents=True)
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: shop\nversion: 1.0.0\n")
    for name, text in templates.items():
        (folder / "templates" / name).write_text(text)
    return folder


@dataclass(frozen=True)
class Namespace:
    """A namespace of the cluster, and a folder for the files that belong to it."""

    name: str
    folder: Path

    def create(self) -> None:
        self.folder.mkdir()
        self.kubectl("create", "namespace", self.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    def kubectl(self, *words: str | Path) -> str:
        return run(["kubectl", "--namespace", self.name, *words]).stdout

    def helm(self, *words: str | Path) -> str:
        return run(["helm", "--namespace", self.name, *words]).stdout

    def settled_objects(self) -> list[Json]:
        """What the namespace holds once the controllers have acted on it, with managedFields."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while True:
            listing = self.kubectl("get", SNAPSHOT_KINDS, "--show-managed-fields", "--output=json")
            objects: list[Json] = json.loads(listing)["items"]
            if all(map(is_settled, objects)):
                return objects
            if time.monotonic() > deadline:
                raise CheckError(f"the controllers did not act within {SETTLE_SECONDS} s")
            time.sleep(0.05)


def is_settled(live: Json) -> bool:
    if live["kind"] != "Deployment":
        return True
    metadata = live["metadata"]
    has_revision = "deployment.kubernetes.io/revision" in metadata.get("annotations", {})
    return has_revision and live["status"].get("observedGeneration") == metadata["generation"]


@dataclass(frozen=True)
class Plan:
    is_rejected: bool
    resources: dict[str, Json]
    warnings: list[Json]

    def warned(self, code: str) -> set[str]:
        """The objects that have this warning."""
        return {name_of(found["resource"]) for found in self.warnings if found["code"] == code}


@dataclass(frozen=True)
class Driftgate:
    program: Path

    def plan(self, running: Path, desired: Path, live: Path, *flags: str) -> Plan:
        done = run(
            [self.program, "plan", running, desired, "--live", live, "--output", "json", *flags],
            statuses=(0, 1),
        )
        answer = json.loads(done.stdout)
        # A rejection holds the plan beside its violations.
        plan = answer.get("plan", answer)
        (target,) = plan["targets"]
        resources = {name_of(found["resource"]): found for found in target["resources"]}
        return Plan(done.returncode == 1, resources, plan["warnings"])
