#!/usr/bin/env python3
"""Follows snapshots from a cluster with RBAC, through the service and Postgres, to plans and watches.

    KUBE_AUTHORIZATION=RBAC KUBE_CONTROLLERS=1 scripts/kube scripts/check_snapshots.py

The pusher runs under the role of deploy/pusher, and CI holds nothing but a Driftgate token. A plan
must be the same from every source of live state, a watch must fire, and no Secret's value may leave
the cluster. Each step builds on the cluster that the last one left, so the first failure exits 1.
"""

import os
import sys
from collections.abc import Callable

from benchmark.programs import BenchmarkError
from deployers.tools import CheckError, program_to_check
from snapshotting import planning, reading, watching, withholding
from snapshotting.stage import Stage, set_stage

# A step returns what it showed.
STEPS: dict[str, Callable[[Stage], str]] = {
    "role": reading.check_role,
    "default-snapshot": reading.check_default_snapshot,
    "unreadable-kinds": reading.check_unreadable_kinds,
    "stored-plan": planning.check_stored_plan,
    "other-sources": planning.check_other_sources,
    "one-namespace": planning.check_one_namespace,
    "unmanaged": planning.check_unmanaged,
    "watch": watching.check_watch,
    "outage": watching.check_outage,
    "secrets": withholding.check_secrets,
}


def main() -> int:
    program = program_to_check(__doc__)
    # Anywhere else, kubectl would write to the user's own cluster.
    settings = os.environ.get("KUBE_AUTHORIZATION"), os.environ.get("KUBE_CONTROLLERS")
    if "KUBE_URL" not in os.environ or settings != ("RBAC", "1"):
        raise SystemExit("Run this under KUBE_AUTHORIZATION=RBAC KUBE_CONTROLLERS=1 scripts/kube.")

    name = "setting up"
    try:
        with set_stage(program) as stage:
            for name, step in STEPS.items():
                print(f"{name}: {step(stage)}", flush=True)
    except (BenchmarkError, CheckError) as error:
        print(f"{name}: FAILED: {error}", flush=True)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
