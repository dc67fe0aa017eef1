"""The family `limit-ranges`: Pods, workloads and claims at the edges of random LimitRanges."""

import time
from collections.abc import Iterator

from oracle.api import Json

from . import workloads
from .case import Case
from .dice import Dice
from .stage import CACHE_SECONDS, Stage, Trial, resource

TRIALS_PER_NAMESPACE = 6
POD_RESOURCES_SINCE = 34
# Each in rising order, some steps in two spellings.
LADDERS: dict[str, list[Json]] = {
    "cpu": ["0", "50m", "0.1", "100m", "250m", "0.5", "0.5001", 1, "1500m", "2", "4"],
    "memory": ["0", "32Mi", "64M", "64Mi", "128Mi", "256Mi", "0.5Gi", "1e9", "1Gi", "2Gi", "4Gi"],
    "ephemeral-storage": [
        "0",
        "1Mi",
        "10Mi",
        "50Mi",
        "0.1Gi",
        "200M",
        "500M",
        "1G",
        "1Gi",
        "2G",
        "4G",
    ],
    "storage": ["1Mi", "100Mi", "500Mi", "1G", "1Gi", "1024Mi", "2Gi", "5Gi", "10G", "10Gi", "1Ti"],
}
STEPS = range(11)


def limit(dice: Dice, of_type: str) -> Json:
    """Keeps min <= defaultRequest <= default <= max, as the server demands."""
    item: Json = {"type": of_type}
    names = (
        ["storage"] if of_type == "PersistentVolumeClaim" else dice.some(["cpu", "memory"], 1, 2)
    )
    if of_type == "Container" and dice.chance(0.1):
        names.append("ephemeral-storage")
    for name in names:
        steps = {"min": dice.randint(0, 3), "max": dice.randint(7, 10)}
        if of_type == "Container":
            steps |= {"defaultRequest": dice.randint(3, 5), "default": dice.randint(5, 7)}
        for key in dice.some(list(steps), 1, len(steps)):
            item.setdefault(key, {})[name] = LADDERS[name][steps[key]]
        if name != "storage" and dice.chance(0.2):
            item.setdefault("maxLimitRequestRatio", {})[name] = dice.choice(["1", "2", "2.5", "4"])
    return item


def limit_ranges(dice: Dice, namespace: str) -> list[Json]:
    """Only one has defaults: among several, the server's choice is left to chance."""
    types = ["Container"] if dice.chance(0.8) else []
    types += dice.some(["Pod", "PersistentVolumeClaim"], 0 if types else 1, 2)
    limits = [limit(dice, of_type) for of_type in types]
    groups = [limits] if dice.chance(0.7) else [[one] for one in limits]
    return [
        resource("v1", "LimitRange", f"limits-{number}", namespace, spec={"limits": group})
        for number, group in enumerate(groups)
    ]


def resources(dice: Dice, names: list[str]) -> Json:
    amounts: Json = {}
    for name in names:
        request = round(dice.triangular(0, 9, 4))
        steps = {"requests": request, "limits": min(request + dice.randint(0, 3), STEPS[-1])}
        for key in dice.choice(
            [[], ["requests"], ["limits"], list(steps), list(steps), list(steps)]
        ):
            amounts.setdefault(key, {})[name] = LADDERS[name][steps[key]]
    return amounts


def pod_spec(dice: Dice, minor: int) -> Json:
    def container(name: str, **fields: Json) -> Json:
        names = ["cpu", "memory"] + (["ephemeral-storage"] if dice.chance(0.1) else [])
        return workloads.container(name, resources=resources(dice, names), **fields)

    spec: Json = {"containers": [container(f"app-{n}") for n in range(dice.choice([1, 1, 2]))]}
    if dice.chance(0.35):
        spec["initContainers"] = [
            container(f"init-{number}", **dice.sparse(0.5, restartPolicy=["Always"]))
            for number in range(dice.randint(1, 2))
        ]
    if minor >= POD_RESOURCES_SINCE and dice.chance(0.08):
        name = dice.choice(["cpu", "memory"])
        amount = {name: dice.choice(LADDERS[name][7:])}
        spec["resources"] = dict.fromkeys(dice.some(["requests", "limits"], 1, 2), amount)
    return spec


def claim_trial(dice: Dice, topic: str, context: list[Json]) -> Trial:
    amounts = {"requests": {"storage": dice.choice(LADDERS["storage"])}}
    amounts |= dice.sparse(0.15, limits=[{"storage": "1Ti"}])
    spec = {"accessModes": ["ReadWriteOnce"], "resources": amounts}
    name, namespace = dice.name("data-"), context[0]["metadata"]["name"]
    claim = resource("v1", "PersistentVolumeClaim", name, namespace, spec=spec)
    if dice.chance(0.7):
        return Trial(f"{topic} claim", claim, dice.mode(), context=context)
    labelled = claim | {"metadata": claim["metadata"] | {"labels": {"tier": "gold"}}}
    return Trial(f"{topic} claim, relabelled", labelled, dice.mode(), claim, context=context)


def trial(dice: Dice, minor: int, context: list[Json]) -> Trial:
    items = [item for one in context[1:] for item in one["spec"]["limits"]]
    topic = "+".join(sorted(item["type"] for item in items)) + ":"
    if dice.chance(0.3 if "Claim" in topic else 0.02):
        return claim_trial(dice, topic, context)
    spec = pod_spec(dice, minor)
    return workloads.trial(dice, f"{topic} {', '.join(spec)} in", context, spec, None)


def play(dice: Dice, stage: Stage, size: int) -> Iterator[Case]:
    trials: list[Trial] = []
    ranges = []
    for _ in range(0, size, TRIALS_PER_NAMESPACE):
        namespace = resource("v1", "Namespace", dice.name("limited-"))
        stage.require(namespace)
        taken = stage.acceptable(limit_ranges(dice, namespace["metadata"]["name"]))
        ranges += taken
        trials += [
            trial(dice, stage.minor, [namespace, *taken]) for _ in range(TRIALS_PER_NAMESPACE)
        ]
    stage.store_earlier(trials)
    stage.require(*ranges)
    time.sleep(CACHE_SECONDS)
    return stage.cases(trials)
