"""What the pusher's role may do, and what a snapshot under it holds."""

import json

from oracle.api import Json

from .cluster import MANIFESTS, apply, await_definitions, create, get, kubectl, refusal_of
from .expect import expect, expect_equal, wait_for
from .stage import PUSHER, Stage, left_out

# The pusher lists 250 objects at a time.
MORE_THAN_TWO_PAGES = 520
# Everyone who is signed in may create these. They answer a question, and store nothing.
SELF_REVIEWS = {"selfsubjectaccessreviews", "selfsubjectreviews", "selfsubjectrulesreviews"}


def check_role(stage: Stage) -> str:
    as_pusher = [f"--kubeconfig={stage.read_only_kubeconfig}", f"--namespace={PUSHER}"]
    reading = ["get", "deployment", PUSHER]
    wait_for("the role to take effect", lambda: not refusal_of(*as_pusher, *reading))
    for attempt in (
        ["get", "secrets"],
        ["get", "secret", PUSHER],
        ["create", "configmap", "new"],
        ["label", "deployment", PUSHER, "edited=yes"],
        ["delete", "deployment", PUSHER],
    ):
        said = refusal_of(*as_pusher, *attempt)
        expect("forbidden" in said, f"the role is not forbidden to {' '.join(attempt)}", said)

    # Those were samples. The server can also list all that the account may do.
    question = {
        "apiVersion": "authorization.k8s.io/v1",
        "kind": "SelfSubjectRulesReview",
        "spec": {"namespace": PUSHER},
    }
    rules = json.loads(create([question], *as_pusher, "--output=json"))["status"]["resourceRules"]
    for rule in rules:
        groups, resources = set(rule["apiGroups"]), set(rule["resources"])
        only_reads = set(rule["verbs"]) <= {"get", "list"} or resources <= SELF_REVIEWS
        expect(only_reads, f"the role does more than get and list: {rule}")
        has_secrets = groups & {"", "*"} and resources & {"secrets", "*"}
        expect(not has_secrets, f"the role reads Secrets: {rule}")
    return f"none of its {len(rules)} rules writes, or reads Secrets"


def check_default_snapshot(stage: Stage) -> str:
    crowd = {f"page-{number}" for number in range(MORE_THAN_TWO_PAGES)}
    kubectl("create", "namespace", "crowd")
    accounts = [
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}} for name in crowd
    ]
    create(accounts, "--namespace=crowd")
    kubectl("run", "by-hand", "--image=shell", "--namespace=crowd")
    # The pusher's own Deployment brings most of these. To be skipped, they must be there.
    wait_for("a controller's Pod", lambda: get("pods", f"--namespace={PUSHER}")["items"])
    for churn in ("events", "leases", "replicasets"):
        await_some(churn)

    done = stage.pusher.run("snapshot")
    expect_equal("the warnings", done.stderr, "")
    snapshot = json.loads(done.stdout)
    expect("unread" not in snapshot, f"it could not read {snapshot.get('unread')}")
    expect(PUSHER in names(snapshot, "Deployment"), "the pusher's Deployment is missing")
    expect_equal("the accounts that paging lost", crowd - names(snapshot, "ServiceAccount"), set())
    expect_equal("the Pods", names(snapshot, "Pod"), {"by-hand"})
    for kind in ("Event", "Lease", "ReplicaSet", "Secret"):
        expect_equal(f"the objects of kind {kind}", names(snapshot, kind), set())
    kubectl("delete", "--raw", "/api/v1/namespaces/crowd/serviceaccounts")

    objects, kinds = len(snapshot["objects"]), len(snapshot["covers"]["kinds"])
    return f"{objects} objects of {kinds} kinds, with no kind left out and no churn"


def check_unreadable_kinds(stage: Stage) -> str:
    manifests = MANIFESTS / "unreadable.yaml"
    apply(manifests)
    await_definitions()
    for group in ("forbidden.example.com", "down.example.com"):
        await_discovery(group)

    done = stage.pusher.run("snapshot", "--secrets")
    snapshot = json.loads(done.stdout)
    unreadable = {"Gadget.forbidden.example.com", "*.down.example.com", "Secret"}
    expect_equal("the kinds named on standard error", left_out(done.stderr), unreadable)
    expect_equal("the unread kinds", set(snapshot["unread"]), unreadable)
    covered = snapshot["covers"]["kinds"]
    claimed = [kind for kind in covered if kind == "Secret" or kind.endswith(".example.com")]
    expect_equal("the unreadable kinds in covers", claimed, [])
    expect("Deployment.apps" in covered, "the other kinds are no longer covered")

    # An API that is down would trouble kubectl and the controllers in the later steps.
    kubectl("delete", "--filename", manifests)
    wait_for("those APIs to go", lambda: "example.com" not in kubectl("get", "--raw", "/apis"))
    return f"named and not covered: {', '.join(sorted(unreadable))}"


def await_some(resource: str) -> None:
    wait_for(f"some {resource}", lambda: get(resource, "--all-namespaces")["items"])


def await_discovery(group: str) -> None:
    wait_for(f"{group} to be listed", lambda: group in kubectl("get", "--raw", "/apis"))


def names(snapshot: Json, kind: str) -> set[str]:
    return {found["metadata"]["name"] for found in snapshot["objects"] if found["kind"] == kind}
