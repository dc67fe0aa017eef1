"""One change to the shop, planned from each source of live state."""

import json
from functools import partial

import yaml

from deployers.tools import as_list, name_of
from oracle.api import Json

from .cluster import MANIFESTS, apply, await_definitions, get, kubectl, patch, refusal_of
from .expect import expect, expect_equal, wait_for
from .stage import CLUSTER, Stage, left_out

RUNNING, DESIRED = MANIFESTS / "running.yaml", MANIFESTS / "desired.yaml"
POLICY_MESSAGE = "images must come from registry.example.com/"
RULE_MESSAGE = "min must not exceed max"
DUMPED_KINDS = (
    "namespaces,customresourcedefinitions,validatingadmissionpolicies,"
    "validatingadmissionpolicybindings,configmaps,deployments,horizontalpodautoscalers,widgets"
)
# No manifest of the plan has these, so each source has to know that they bear on it.
ONLY_LIVE = (
    "ConfigMap/registry",
    "CustomResourceDefinition/widgets.shop.example.com",
    "Deployment/reports",
    "HorizontalPodAutoscaler/web",
    "ValidatingAdmissionPolicy/own-registry",
    "ValidatingAdmissionPolicyBinding/own-registry",
)


def deploy_and_edit() -> None:
    apply(MANIFESTS / "platform.yaml")
    await_definitions()
    apply(RUNNING)
    apply(MANIFESTS / "neighbours.yaml")
    patch("shop", "configmap/settings", {"data": {"mode": "debug"}}, "--field-manager=on-call")
    kubectl("create", "configmap", "scratch", "--namespace=shop")

    # The sources are read one after another, so the controllers must have finished.
    web = partial(get, "deployment/web", "--namespace=shop")
    wait_for("the autoscaler to scale", lambda: web()["status"].get("replicas") == 3)
    dry_run = partial(refusal_of, "apply", "--dry-run=server", "--filename", DESIRED)
    wait_for("the server to enforce the policy", lambda: POLICY_MESSAGE in dry_run())
    expect(RULE_MESSAGE in dry_run(), "the server does not refuse the Widget")


def check_stored_plan(stage: Stage) -> str:
    deploy_and_edit()
    with stage.service():
        plan = push_and_plan(stage)
        gate = ["plan", str(RUNNING), str(DESIRED), *stage.stored_flags]
        for danger in ("drift", "refusal", "dangling"):
            stage.ci.run(*gate, f"--fail-on={danger}", status=1)

    (target,) = plan["targets"]
    expect_equal("the snapshot's cluster", target["snapshot"]["cluster"], CLUSTER)
    # The autoscaler's replicas are no drift.
    expect_equal("the drift", drift_in(plan), [("ConfigMap/settings", "data.mode", "on-call")])
    refused = {
        name_of(found["resource"]): json.dumps(found["refusals"])
        for found in target["resources"]
        if found.get("refusals")
    }
    expect_equal("the refused objects", set(refused), {"Deployment/web", "Widget/basket"})
    for name, message in (("Deployment/web", POLICY_MESSAGE), ("Widget/basket", RULE_MESSAGE)):
        expect(message in refused[name], f"{name} is refused for another reason", refused[name])
    warned = [(found["code"], name_of(found["resource"])) for found in plan["warnings"]]
    dangers = [
        ("AutoscaledReplicas", "Deployment/web"),
        ("DanglingReference", "Deployment/reports"),
    ]
    expect_equal("the warnings", sorted(warned), dangers)
    return "with no kubeconfig, a hand edit and its manager, two refusals and two warnings"


def check_other_sources(stage: Stage) -> str:
    with stage.service():
        stored = without_origin(push_and_plan(stage))
    dump = kubectl(
        "get", DUMPED_KINDS, "--all-namespaces", "--output=yaml", "--show-managed-fields"
    )
    envelope = stage.pusher.run("snapshot").stdout
    plans = {
        "a kubectl dump": plan_from_file(stage, dump),
        "the printed snapshot": plan_from_file(stage, envelope),
        "--live-cluster": stage.pusher.plan(RUNNING, DESIRED, "--live-cluster"),
    }
    for source, plan in plans.items():
        expect_equal(f"the plan from {source}", without_origin(plan), stored)

    # Equal plans say that a source has an object only if the plan would differ without it.
    objects = yaml.safe_load(dump)["items"]
    for name in ONLY_LIVE:
        others = [it for it in objects if f"{it['kind']}/{it['metadata']['name']}" != name]
        expect(plan_from_file(stage, as_list(others)) != stored, f"{name} has no part in the plan")
    return f"the same plan from {', '.join(plans)}, and it needs {len(ONLY_LIVE)} live-only objects"


def check_one_namespace(stage: Stage) -> str:
    with stage.service() as service:
        whole = without_origin(push_and_plan(stage))
        narrowed = without_origin(push_and_plan(stage, "--namespace=shop"))
        covers = service.call(f"/v1/clusters/{CLUSTER}")["covers"]
    expect_equal("the covered namespaces", covers["namespaces"], ["shop"])
    expect_equal("the plan from one namespace", narrowed, whole)

    objects = json.loads(stage.pusher.run("snapshot", "--namespace=shop").stdout)["objects"]
    foreign = [
        it["metadata"] for it in objects if it["metadata"].get("namespace", "shop") != "shop"
    ]
    names = [f"{metadata['namespace']}/{metadata['name']}" for metadata in foreign]
    expect_equal("the objects of other namespaces", names, ["policies/registry"])
    return "the same plan, with nothing from other namespaces but the policy's params"


def check_unmanaged(stage: Stage) -> str:
    made = get("pods,replicasets,serviceaccounts,endpointslices", "--namespace=shop")["items"]
    expect_equal("the kinds that controllers made", len({it["kind"] for it in made}), 4)
    with stage.service():
        stage.pusher.run("snapshot", *stage.push_flags)
        (target,) = stage.ci.plan(RUNNING, DESIRED, *stage.stored_flags, "--unmanaged")["targets"]
    listed = set(map(name_of, target["unmanaged"]))
    # What another team applies with kubectl looks like a person's work too.
    by_people = {
        "ConfigMap/scratch",
        "Deployment/reports",
        "HorizontalPodAutoscaler/web",
        "Service/reports",
    }
    expect_equal("the unmanaged objects", listed, by_people)
    return f"{len(listed)} objects that people made, and none of the controllers' {len(made)}"


def push_and_plan(stage: Stage, *snapshot_flags: str) -> Json:
    pushed = stage.pusher.run("snapshot", *stage.push_flags, *snapshot_flags)
    expect_equal("the kinds left out", left_out(pushed.stderr), set())
    return stage.ci.plan(RUNNING, DESIRED, *stage.stored_flags)


def plan_from_file(stage: Stage, live: str) -> Json:
    return stage.ci.plan(RUNNING, DESIRED, "--live", stage.write("live.yaml", live))


def without_origin(plan: Json) -> Json:
    targets = [{key: it[key] for key in it if key != "snapshot"} for it in plan["targets"]]
    return plan | {"targets": targets}


def drift_in(plan: Json) -> list[tuple[str, str, str | None]]:
    """The object, the path and the manager of each hand edit."""
    (target,) = plan["targets"]
    return [
        (name_of(found["resource"]), edit["path"], edit.get("manager"))
        for found in target["resources"]
        for edit in found.get("drift", [])
    ]
