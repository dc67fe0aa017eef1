#!/usr/bin/env python3
"""Holds Driftgate's plans against what Helm, kubectl, Argo CD and Flux leave in a cluster.

    KUBE_CONTROLLERS=1 scripts/kube scripts/check_deployers.py

Each installation of the shop example must have no drift, and then exactly that of each hand edit.
The plan of a Helm upgrade must say what the upgrade then does. Helm and kubectl are the real ones;
for Argo CD and Flux, kubectl applies with their field managers and marks. Exits 1 on a failure.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from deployers.drift import check_installation
from deployers.installations import INSTALLATIONS
from deployers.tools import CheckError, Driftgate, Namespace, program_to_check
from deployers.upgrade import check_upgrade

# A check has a namespace to itself, and returns what it showed.
Check = Callable[[Driftgate, Namespace], str]
CHECKS: dict[str, Check] = {
    **{way.name: partial(check_installation, installation=way) for way in INSTALLATIONS},
    "helm-upgrade-server-side": partial(check_upgrade, helm_flags=[]),
    "helm-upgrade-client-side": partial(check_upgrade, helm_flags=["--server-side=false"]),
}


def main() -> int:
    program = program_to_check(__doc__)
    # Anywhere else, kubectl and Helm would write to the user's own cluster.
    if "KUBE_URL" not in os.environ or os.environ.get("KUBE_CONTROLLERS") != "1":
        raise SystemExit("Run this under KUBE_CONTROLLERS=1 scripts/kube, which starts a cluster.")

    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, check in CHECKS.items():
            namespace = Namespace(name, Path(scratch, name))
            try:
                namespace.create()
                print(f"{name}: {check(Driftgate(program), namespace)}", flush=True)
            except CheckError as error:
                failures += 1
                print(f"{name}: FAILED: {error}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
