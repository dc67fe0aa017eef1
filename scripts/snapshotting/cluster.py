"""Drives kubectl, as the cluster's administrator unless another kubeconfig is given."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from benchmark.programs import run as run_with_input
from deployers.tools import as_list, run
from oracle.api import Json

MANIFESTS = Path(__file__).with_name("manifests")


def kubectl(*words: str | Path) -> str:
    return run(["kubectl", *words]).stdout


def refusal_of(*words: str | Path) -> str:
    """What kubectl says if it fails, and otherwise nothing."""
    done = run(["kubectl", *words], statuses=(0, 1))
    return done.stderr if done.returncode else ""


def get(*words: str) -> Json:
    return json.loads(kubectl("get", *words, "--output=json"))


def create(objects: Sequence[Json], *flags: str | Path) -> str:
    command = ["kubectl", "create", "--validate=false", "--filename=-", *flags]
    return run_with_input(list(map(str, command)), as_list(objects))


def apply(manifests: Path) -> None:
    kubectl("apply", "--filename", manifests)


def patch(namespace: str, name: str, change: Json, *flags: str) -> None:
    kubectl("patch", "--namespace", namespace, name, "--patch", json.dumps(change), *flags)


def await_definitions() -> None:
    kubectl("wait", "--for=condition=Established", "customresourcedefinitions", "--all")


def write_kubeconfig(path: Path, user: Json) -> Path:
    # The server made its own certificate a moment ago, and listens on loopback only.
    cluster = {"server": os.environ["KUBE_URL"], "insecure-skip-tls-verify": True}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "local",
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "user"}}],
        "clusters": [{"name": "local", "cluster": cluster}],
        "users": [{"name": "user", "user": user}],
    }
    path.write_text(json.dumps(config))
    return path
