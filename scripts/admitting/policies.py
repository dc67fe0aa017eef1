"""The family `policies`: random ValidatingAdmissionPolicies, with bindings and params.

The server takes a second to notice a policy, so many are stored at once. Each is kept to its own
objects by the label `scene`, on them or on their Namespace.
"""

import time
from collections.abc import Iterator
from http import HTTPStatus

from oracle.api import Json
from refusing.cluster import wait_until_established

from .case import Case
from .definitions import YOUTH_SECONDS
from .dice import Dice
from .policy_expressions import Inputs
from .stage import Stage, Trial, collection, plural, resource, url, wait_until
from .subjects import CLUSTER_ROLE, CONFIG_MAP, GADGET, GADGET_CRD, LABELS, SUBJECTS, Subject

TRIALS_PER_SCENE = 4
SCENES_PER_ACT = 75
PARAM_SUBJECTS = [CONFIG_MAP, GADGET, CLUSTER_ROLE]
ACTIONS = [["Deny"]] * 6 + [["Warn"]] * 2 + [["Audit"], ["Deny", "Audit"], ["Warn", "Audit"]]
STABLE_SINCE = 30
BETA_FLAGS = (
    "--feature-gates=ValidatingAdmissionPolicy=true"
    " --runtime-config=admissionregistration.k8s.io/v1beta1=true"
)


def admission(minor: int, kind: str, name: str, spec: Json) -> Json:
    version = "v1" if minor >= STABLE_SINCE else "v1beta1"
    api_version = f"admissionregistration.k8s.io/{version}"
    return resource(api_version, f"ValidatingAdmission{kind}", name, spec=spec)


def param_kind(subject: Subject) -> Json:
    return {"apiVersion": f"{subject.group}/v1".lstrip("/"), "kind": subject.kind}


class Scene:
    """One policy, with all that it needs and the objects that it is tried on."""

    def __init__(self, dice: Dice, minor: int, fence: str) -> None:
        self.dice, self.minor, self.fence = dice, minor, fence
        self.name = dice.name("scene-")
        self.mark = {"scene": self.name}
        # No namespaceSelector keeps a policy off objects that are in no namespace.
        subjects = [one for one in SUBJECTS if one.is_namespaced or fence == "objectSelector"]
        self.subject = dice.choice(subjects)
        self.param_subject = dice.choice(PARAM_SUBJECTS) if dice.chance(0.35) else None
        self.namespaces = [self.namespace(suffix) for suffix in "ab"]
        self.object_names = [f"{self.name}-{number}" for number in range(TRIALS_PER_SCENE)]
        self.params = self.random_params(self.param_subject) if self.param_subject else []
        is_policy_fenced = dice.chance(0.5)
        self.policy = self.random_policy(is_policy_fenced)
        self.bindings = [
            self.random_binding(number, not is_policy_fenced)
            for number in range(dice.choice([1, 1, 1, 2]))
        ]

    def namespace(self, suffix: str) -> Json:
        labels = self.dice.sparse(0.6, **LABELS)
        labels |= self.mark if self.fence == "namespaceSelector" else {}
        return resource("v1", "Namespace", f"{self.name}-{suffix}", metadata={"labels": labels})

    def some_namespace(self) -> str:
        return f"{self.name}-{self.dice.choice('aaab')}"

    def random_params(self, subject: Subject) -> list[Json]:
        labels = {"params": self.name}
        return [
            subject.manifest(self.dice, "v1", f"{self.name}-p{n}", self.some_namespace(), labels)
            for n in range(self.dice.choice([0, 1, 1, 2, 2]))
        ]

    def selector(self) -> Json:
        key = self.dice.choice(list(LABELS))
        if self.dice.chance(0.25):
            return {"matchLabels": {key: self.dice.choice(LABELS[key])}}
        operator = self.dice.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        values = {"values": self.dice.some(LABELS[key], 1, 2)} if "In" in operator else {}
        return {"matchExpressions": [{"key": key, "operator": operator} | values]}

    def resource_rule(self) -> Json:
        dice, subject = self.dice, self.subject
        resources = plural(subject.kind)

        def mostly(fitting: list[Json], others: list[Json]) -> Json:
            return dice.choice(others if dice.chance(0.06) else fitting)

        return {
            "apiGroups": mostly([[subject.group], ["*"], ["batch", subject.group]], [["batch"]]),
            "apiVersions": mostly([["*"], [dice.choice(subject.versions)]], [["v1beta1"]]),
            "operations": mostly(
                [["*"], ["CREATE", "UPDATE"]] * 3 + [["CREATE"]], [["UPDATE"], ["DELETE"]]
            ),
            "resources": mostly(
                [[resources], ["pods", resources], ["*"], ["*/*"]],
                [["pods"], [f"{resources}/status"], [f"{resources}/*"]],
            ),
        } | dice.sparse(
            0.12, scope=["*", "Namespaced", "Cluster"], resourceNames=[self.object_names[:2]]
        )

    def matching(self, has_rules: bool, is_fenced: bool) -> Json:
        dice = self.dice
        match = dice.sparse(
            0.12, namespaceSelector=[self.selector()], objectSelector=[self.selector()]
        )
        match |= dice.sparse(0.25, matchPolicy=["Exact", "Equivalent"])
        if has_rules:
            match["resourceRules"] = [self.resource_rule() for _ in range(dice.choice([1, 1, 2]))]
        if dice.chance(0.08):
            names = dice.sparse(0.7, resourceNames=[self.object_names[1:3]])
            match["excludeResourceRules"] = [self.resource_rule() | names]
        if is_fenced:
            match.setdefault(self.fence, {}).setdefault("matchLabels", {}).update(self.mark)
        return match

    def random_policy(self, is_fenced: bool) -> Json:
        dice = self.dice
        inputs = Inputs(dice, self.minor, self.subject, self.param_subject)
        spec = {"matchConstraints": self.matching(True, is_fenced)}
        spec |= dice.sparse(0.4, failurePolicy=["Fail", "Ignore", "Ignore"])
        if self.param_subject:
            spec["paramKind"] = param_kind(self.param_subject)
        # These come first, as they cannot read variables.
        if dice.chance(0.2):
            spec["matchConditions"] = [
                {"name": f"c{number}", "expression": inputs.condition()}
                for number in range(dice.randint(1, 2))
            ]
        if dice.chance(0.4):
            spec["variables"] = [inputs.variable() for _ in range(dice.randint(1, 3))]
        spec["validations"] = [inputs.validation(n) for n in range(dice.choice([1, 1, 2]))]
        if dice.chance(0.05):
            spec["auditAnnotations"] = [{"key": "a", "valueExpression": inputs.writer().message()}]
        return admission(self.minor, "Policy", self.name, spec)

    def random_binding(self, number: int, is_fenced: bool) -> Json:
        dice = self.dice
        spec: Json = {"policyName": self.name, "validationActions": dice.choice(ACTIONS)}
        if match := self.matching(dice.chance(0.15), is_fenced):
            spec["matchResources"] = match
        if dice.chance(0.93 if self.param_subject else 0.03):
            selector = {"matchLabels": {"params": self.name}}
            reference: Json = dice.choice([{"name": f"{self.name}-p0"}, {"selector": selector}])
            reference["parameterNotFoundAction"] = dice.choice(["Allow", "Deny"])
            share = 0.08 if self.param_subject is CLUSTER_ROLE else 0.5
            spec["paramRef"] = reference | dice.sparse(share, namespace=[self.some_namespace()])
        return admission(self.minor, "PolicyBinding", f"{self.name}-{number}", spec)

    def trial(self, name: str) -> Trial:
        dice = self.dice
        subject = self.subject if dice.chance(0.95) else CONFIG_MAP
        labels = self.mark if self.fence == "objectSelector" else {}
        identity = (dice.choice(subject.versions), name, self.some_namespace(), labels)
        trial = Trial(
            topic=" ".join(
                [subject.kind, *sorted(self.policy["spec"].keys() - {"matchConstraints"})]
            ),
            manifest=subject.manifest(dice, *identity),
            mode=dice.mode(),
            earlier=subject.manifest(dice, *identity) if dice.chance(0.35) else None,
            crds=[GADGET_CRD] if GADGET in (subject, self.param_subject) else [],
            context=[*self.namespaces, *self.params, self.policy, *self.bindings],
        )
        # Warnings are lost through kubectl.
        if trial.needs_kubectl():
            trial.mode = "server-side"
        return trial


class Canary:
    """A policy that denies one ConfigMap, to show when the server has caught up."""

    def __init__(self, stage: Stage, name: str, params: Subject | None = None) -> None:
        self.stage, self.probe = stage, resource("v1", "ConfigMap", name, "default")
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
        rule |= {"operations": ["CREATE"], "resourceNames": [name]}
        policy: Json = {
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": "false", "message": "the canary sings"}],
        } | ({"paramKind": param_kind(params)} if params else {})
        binding = {"policyName": name, "validationActions": ["Deny"]}
        self.manifests = [
            admission(stage.minor, "Policy", name, policy),
            admission(stage.minor, "PolicyBinding", name, binding),
        ]

    def sings(self) -> bool:
        return "the canary sings" in self.stage.dry_run(self.probe)

    def store(self) -> None:
        self.stage.require(*self.manifests)
        wait_until(self.sings, "the policies to take effect")

    def remove(self) -> None:
        self.stage.remove(*self.manifests)
        wait_until(lambda: not self.sings(), "the policies to go")


def act(dice: Dice, stage: Stage, scene_count: int, fence: str) -> Iterator[Case]:
    scenes = [Scene(dice, stage.minor, fence) for _ in range(scene_count)]
    scenes = [scene for scene in scenes if stage.acceptable([scene.policy])]
    trials = [scene.trial(name) for scene in scenes for name in scene.object_names]
    stage.require(*(one for scene in scenes for one in scene.namespaces + scene.params))
    stage.store_earlier(trials)
    rules = [one for scene in scenes for one in (scene.policy, *scene.bindings)]
    stage.require(*rules)
    canary = Canary(stage, dice.name("canary-"))
    canary.store()
    yield from stage.cases(trials)
    stage.remove(*rules)
    canary.remove()


def play(dice: Dice, stage: Stage, size: int) -> Iterator[Case]:
    if (
        stage.server.call("GET", collection(admission(stage.minor, "Policy", "", {})))[0]
        != HTTPStatus.OK
    ):
        print(f"This server has no policies. To turn them on: KUBE_SERVER_FLAGS='{BETA_FLAGS}'")
        return
    stage.require(GADGET_CRD)
    wait_until_established(stage.server, url(GADGET_CRD))
    time.sleep(YOUTH_SECONDS)
    # These stay: once no policy has a built-in kind of params, the server stops watching it for good.
    for subject in PARAM_SUBJECTS:
        Canary(stage, f"keeps-{plural(subject.kind)}", subject).store()
    scene_count = -(-size // TRIALS_PER_SCENE)
    for number, done in enumerate(range(0, scene_count, SCENES_PER_ACT)):
        fence = "namespaceSelector" if number % 2 else "objectSelector"
        yield from act(dice, stage, min(SCENES_PER_ACT, scene_count - done), fence)
