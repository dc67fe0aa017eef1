"""The objects that policies judge, and what their expressions read of them."""

from collections.abc import Callable
from dataclasses import dataclass

from oracle.api import Json
from refusing.catalogue import SMALL_POD, with_pod

from . import terms
from .definitions import definition, object_of
from .dice import Dice
from .stage import resource

GROUP = "policed.example.com"
LABELS = {"a": ["a", "b", "ab"], "tier": ["gold", "web-1"]}
GADGET_FIELDS = {
    "size": terms.schema("int") | {"default": 3},
    "ratio": terms.schema("double"),
    "note": terms.STRING | {"nullable": True},
    "on": terms.schema("bool"),
    "ports": terms.schema("list_int"),
    "tags": terms.schema("set_string"),
    "wait": terms.schema("duration"),
}
GADGET_CRD = definition(GROUP, "Gadget", object_of({"spec": object_of(GADGET_FIELDS)}))
GADGET_CRD["spec"]["versions"].append(
    GADGET_CRD["spec"]["versions"][0] | {"name": "v2", "storage": False}
)


def gadget(dice: Dice) -> Json:
    spec = dice.sparse(
        0.85,
        size=[0, 1, 5],
        ratio=[0.5, 1.5, 3],
        note=["a", "web-1", None],
        on=[True, False],
        ports=[[], [1], [5, 2, 100]],
        tags=[["a", "b"], ["b", "a"], ["ab"]],
        wait=terms.TEXTS["durationtext"],
    )
    return {"spec": spec}


def config_map(dice: Dice) -> Json:
    types = {"a": "string", "b": "string", "max": "numbertext", "size": "quantitytext"}
    choices = {name: [terms.value(dice, cel_type)] for name, cel_type in types.items()}
    return dice.sparse(0.95, data=[dice.sparse(0.85, **choices)])


def deployment(dice: Dice) -> Json:
    container = SMALL_POD["containers"][0] | dice.sparse(
        0.75,
        image=["shop/web:1", "web:latest"],
        args=[["a"], ["b", "ab"]],
        resources=[{"limits": {"cpu": cpu}} for cpu in ("0.5", 2, "1000m")],
    )
    pod = {"containers": [container]} | dice.sparse(0.6, hostNetwork=[True, False])
    spec = dice.sparse(0.6, replicas=[0, 2, 5], paused=[True, False])
    return {"spec": with_pod({"kind": "Deployment", "spec": spec}, pod)["spec"]}


def service(dice: Dice) -> Json:
    ports = [
        {"name": f"p{port}", "port": port} | dice.sparse(0.4, targetPort=[8080, "http"])
        for port in dice.some([1, 5, 100], 1, 2)
    ]
    return {
        "spec": {"ports": ports}
        | dice.sparse(0.7, selector=[{"a": "b"}], externalIPs=[["192.0.2.1"]])
    }


def autoscaler(dice: Dice) -> Json:
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    spec = {"scaleTargetRef": target, "maxReplicas": dice.choice([3, 5, 10])}
    return {"spec": spec | dice.sparse(0.5, minReplicas=[2, 3])}


def secret(dice: Dice) -> Json:
    return dice.sparse(0.7, stringData=[{"a": "ab"}], data=[{"b": "YQ=="}])


def cluster_role(dice: Dice) -> Json:
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": dice.some(["get", "*", "a"], 1, 2)}
    return dice.sparse(0.9, rules=[[rule]])


@dataclass(frozen=True)
class Subject:
    kind: str
    group: str
    body: Callable[[Dice], Json]
    paths: dict[str, list[str]]
    """By CEL type. Some of them are absent, or there only by default."""
    versions: tuple[str, ...] = ("v1",)
    is_namespaced: bool = True

    def manifest(self, dice: Dice, version: str, name: str, namespace: str, labels: Json) -> Json:
        labels = labels | dice.sparse(0.6, **LABELS)
        return resource(
            f"{self.group}/{version}".lstrip("/"),
            self.kind,
            name,
            namespace if self.is_namespaced else "",
            metadata={"labels": labels} if labels else {},
            **self.body(dice),
        )


METADATA_PATHS = {
    "string": ["kind", "apiVersion", "metadata.name", "metadata.namespace", "metadata.labels.a"],
    "map_string": ["metadata.labels"],
}
CONTAINER = "spec.template.spec.containers[0]"
CONFIG_MAP = Subject(
    "ConfigMap",
    "",
    config_map,
    {
        "string": ["data.a", "data['b']"],
        "numbertext": ["data.max"],
        "quantitytext": ["data.size"],
        "map_string": ["data"],
    },
)
GADGET = Subject(
    "Gadget",
    GROUP,
    gadget,
    {
        "int": ["spec.size"],
        "double": ["spec.ratio"],
        "string": ["spec.note"],
        "bool": ["spec.on"],
        "list_int": ["spec.ports"],
        "list_string": ["spec.tags"],
        "durationtext": ["spec.wait"],
    },
    versions=("v1", "v2"),
)
CLUSTER_ROLE = Subject(
    "ClusterRole",
    "rbac.authorization.k8s.io",
    cluster_role,
    {"list_string": ["rules[0].verbs"], "string": ["rules[0].resources[0]"]},
    is_namespaced=False,
)
DEPLOYMENT_PATHS = {
    "int": ["spec.replicas", "spec.revisionHistoryLimit", "metadata.generation"],
    "string": [
        *("spec.strategy.rollingUpdate.maxSurge", "spec.template.spec.dnsPolicy"),
        *(f"{CONTAINER}.{name}" for name in ("image", "imagePullPolicy", "resources.limits.cpu")),
    ],
    "bool": ["spec.paused", "spec.template.spec.hostNetwork"],
    "quantitytext": [f"{CONTAINER}.resources.limits.cpu"],
    "list_string": [f"{CONTAINER}.args", "spec.template.spec.containers.map(c, c.image)"],
    "map_string": ["spec.selector.matchLabels", f"{CONTAINER}.resources.limits"],
}
SERVICE_PATHS = {
    "int": ["spec.ports[0].port", "spec.ports[0].targetPort"],
    "string": ["spec.type", "spec.sessionAffinity", "spec.ports[0].protocol"],
    "list_int": ["spec.ports.map(p, p.port)"],
    "iptext": ["spec.externalIPs[0]"],
    "map_string": ["spec.selector"],
}
AUTOSCALER_PATHS = {"int": ["spec.minReplicas", "spec.maxReplicas"]}
SUBJECTS = [
    *(CONFIG_MAP, GADGET, Subject("Deployment", "apps", deployment, DEPLOYMENT_PATHS)) * 2,
    Subject("Service", "", service, SERVICE_PATHS),
    Subject("Secret", "", secret, {"string": ["type", "data.a", "data.b", "stringData.a"]}),
    Subject("HorizontalPodAutoscaler", "autoscaling", autoscaler, AUTOSCALER_PATHS, ("v1", "v2")),
    Subject(
        "Namespace", "", lambda _: {}, {"list_string": ["spec.finalizers"]}, is_namespaced=False
    ),
    CLUSTER_ROLE,
]
