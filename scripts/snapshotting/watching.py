"""A pusher that keeps pushing, and a watch on what it pushes."""

from oracle.api import Json

from .cluster import get, kubectl, patch
from .expect import expect, expect_equal, wait_for
from .stage import CLUSTER, Service, Stage

NAMESPACE = "watched"
FIELD = "status.readyReplicas"
EVALUATION = {
    "snapshot": {"cluster": CLUSTER},
    "templateResourceRefs": [
        {
            "identifier": "Queue",
            "resource": {
                "apiVersion": "apps/v1",
                "kind": "Deployment",
                "namespace": NAMESPACE,
                "name": "queue",
            },
            "watchFields": [FIELD],
        }
    ],
}


def check_watch(stage: Stage) -> str:
    kubectl("create", "namespace", NAMESPACE)
    kubectl("create", "deployment", "queue", "--image=queue", "--replicas=2", "-n", NAMESPACE)
    wait_for("the Pods", lambda: len(get("pods", "--namespace", NAMESPACE)["items"]) == 2)
    with stage.service() as service, stage.pushing_each_second() as pusher:
        wait_for("the first push", lambda: "pushed" in pusher.said())
        expect_equal("the first outcome", evaluate(service)["outcome"], "first")
        # A newer snapshot alone is no change.
        pushes = pusher.said().count("pushed")
        wait_for("the next push", lambda: pusher.said().count("pushed") > pushes)
        expect_equal("the second outcome", evaluate(service)["outcome"], "unchanged")
        make_a_pod_ready()
        expect_to_fire(service, ready=1)
    return f"it fires on {FIELD}, and names the manager"


def check_outage(stage: Stage) -> str:
    with stage.pushing_each_second() as pusher:
        with stage.service():
            wait_for("the first push", lambda: "pushed" in pusher.said())
        failures = pusher.said().count("trying again")
        make_a_pod_ready()
        wait_for("two failed pushes", lambda: pusher.said().count("trying again") >= failures + 2)
        with stage.service() as service:
            expect_to_fire(service, ready=2)
    return "the pusher outlives the service, brings what it missed, and exits 0 on SIGTERM"


def make_a_pod_ready() -> None:
    """Stands in for a kubelet. The controllers then carry the count up to the Deployment."""
    pending = get("pods", "--namespace", NAMESPACE, "--field-selector=status.phase=Pending")
    name = pending["items"][0]["metadata"]["name"]
    status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    patch(NAMESPACE, f"pod/{name}", {"status": status}, "--subresource=status")


def evaluate(service: Service) -> Json:
    return service.call("/v1/watches/queue/evaluations", EVALUATION)


def expect_to_fire(service: Service, ready: int) -> None:
    def news() -> Json:
        answer = evaluate(service)
        return None if answer["outcome"] == "unchanged" else answer

    answer = wait_for("the watch to fire", news)
    expect(answer["outcome"] == "changed" and answer["reevaluate"], f"it did not fire: {answer}")
    changes = [(it["path"], it.get("after"), it.get("manager")) for it in answer["changedFields"]]
    expect_equal("the changed fields", changes, [(FIELD, ready, "kube-controller-manager")])
