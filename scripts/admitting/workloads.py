"""Puts a Pod's spec into a Pod or a workload, for the families that judge Pods."""

from oracle.api import Json
from refusing.catalogue import LABELS, POD_HOLDERS, with_pod

from .dice import Dice
from .stage import Trial, resource

# Nothing makes Pods from a PodTemplate.
WORKLOADS = [kind for kind in POD_HOLDERS if kind not in ("Pod", "PodTemplate")]


def container(name: str, **fields: Json) -> Json:
    return {"name": name, "image": "shop/web:1"} | {key: one for key, one in fields.items() if one}


def trial(dice: Dice, topic: str, context: list[Json], spec: Json, annotations: Json) -> Trial:
    """The first of the context is the Namespace."""
    name, namespace = dice.name("web-"), context[0]["metadata"]["name"]
    pod = with_pod(resource("v1", "Pod", name, namespace), spec, annotations)
    pod["metadata"] |= {"name": name, "namespace": namespace}
    if dice.chance(0.3):
        kind = dice.choice(WORKLOADS)
        workload = with_pod(resource(POD_HOLDERS[kind], kind, name, namespace), spec, annotations)
        return Trial(f"{topic} {kind}", workload, dice.mode(), context=context, pod=pod)
    if dice.chance(0.75):
        return Trial(f"{topic} Pod", pod, dice.mode(), context=context)
    change, updated = pod_update(dice, pod)
    return Trial(f"{topic} Pod, {change}", updated, dice.mode(), earlier=pod, context=context)


def pod_update(dice: Dice, pod: Json) -> tuple[str, Json]:
    """One of the few changes that a Pod allows, and its name."""
    metadata, spec = pod["metadata"], pod["spec"]
    first, *others = spec["containers"]
    changes: dict[str, Json] = {
        "unchanged": {},
        "relabelled": {"metadata": metadata | {"labels": LABELS | {"tier": "gold"}}},
        "new deadline": {"spec": spec | {"activeDeadlineSeconds": 60}},
        "new image": {"spec": spec | {"containers": [first | {"image": "shop/web:2"}, *others]}},
    }
    name = dice.choice([*changes, "new image"])
    return name, pod | changes[name]
