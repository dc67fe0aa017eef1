"""`POST /v1/merge` in each mode, beside the API server's dry runs of the same change."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from . import inputs
from .inputs import Json
from .programs import BenchmarkError, Load, Row, Server, rate, run, serve, wrk
from .runs import medians
from .setting import Setting

MODES = ("three-way", "client-side", "server-side")
TARGET = 40


def live_deployment() -> Json:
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


def check_refusals(server: Server, request: Json) -> None:
    """The timed request is accepted, and the same with a port out of range is refused."""
    sound = json.dumps(request)
    broken = sound.replace('"containerPort": 11211', '"containerPort": 112110', 1)
    for body, is_refused in ((sound, False), (broken, True)):
        refusals = json.loads(server.post("/v1/merge", body.encode()))["refusals"]
        if bool(refusals) != is_refused:
            raise BenchmarkError(f"wrong refusals in {request['mode']} mode: {refusals}")


def dry_run(setting: Setting, local: Json, expected: str) -> Load:
    return Load(
        url=f"{os.environ['KUBE_URL']}/apis/apps/v1/namespaces/default/deployments/orders"
        "?dryRun=All&fieldManager=kubectl&force=true",
        body=setting.write("dry-run.json", local),
        expected=expected,
        method="PATCH",
        content_type="application/apply-patch+yaml",
        token=os.environ["KUBE_TOKEN"],
    )


def measure(setting: Setting) -> Iterator[Row]:
    local, remote = inputs.large_deployment(upgraded=True), live_deployment()
    new_image = local["spec"]["template"]["spec"]["containers"][0]["image"]
    loads = {"dry run": dry_run(setting, local, new_image)}
    with ExitStack() as servers:
        server = servers.enter_context(setting.service())
        for mode in MODES:
            request = {"mode": mode, "local": local, "remote": remote}
            check_refusals(server, request)
            body = setting.write(f"merge-{mode}.json", request)
            loads[mode] = Load(server.url("/v1/merge"), body, f'"after":"{new_image}"')
        if program := setting.bare:
            bare = servers.enter_context(serve(lambda address: [program, address]))
            loads["bare"] = Load(bare.url("/v1/merge"), loads[MODES[0]].body, '"managedFields"')

        for load in loads.values():
            wrk(load, seconds=1)  # Warms caches, pools and the allocator.
        contenders = (partial(rate, load, setting.seconds) for load in loads.values())
        rates = dict(zip(loads, medians(*contenders), strict=True))

    for mode in MODES:
        ours, peer = rates[mode], rates["dry run"]
        yield Row(
            f"`POST /v1/merge`, {mode}, {loads[mode].body.stat().st_size / 1e3:.0f} KB",
            f"{ours:,.0f}/s",
            f"API server dry runs: {peer:,.0f}/s",
            f"{ours / peer:.1f}×",
            f"at least {TARGET}×",
            ours >= TARGET * peer,
        )
    if setting.bare:
        ours, peer = rates[MODES[0]], rates["bare"]
        yield Row(
            f"`POST /v1/merge`, {MODES[0]}",
            f"{ours:,.0f}/s",
            f"a bare route that parses and echoes it: {peer:,.0f}/s",
            f"{ours / peer:.2f}×",
        )
