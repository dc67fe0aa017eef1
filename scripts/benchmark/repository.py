"""A repository of manifests for `driftgate validate`. Always the same bytes."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator
from random import Random

from . import inputs, operators
from .inputs import Json

NAMESPACES = [f"team-{number:02}" for number in range(20)]
BUILT_IN_PER_APP, CUSTOM_PER_APP = 8, 4
OBJECTS_PER_APP = BUILT_IN_PER_APP + CUSTOM_PER_APP
APPS_PER_ROUND = 10
ROUND = APPS_PER_ROUND * OBJECTS_PER_APP
"""The mix of kinds repeats after so many objects, which makes any whole round a fair sample."""


def manifest(api_version: str, kind: str, metadata: Json, **content: object) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **content}


def deployment_spec(number: int, name: str, random: Random) -> Json:
    """Three apps in ten have four containers, and the others one."""
    if number % APPS_PER_ROUND < 3:
        model, spec = "orders", inputs.large_deployment(upgraded=False)["spec"]
    else:
        position = random.randrange(1, len(inputs.SERVICES))
        model = inputs.SERVICES[position]
        spec = next(inputs.service_objects(position, "production", upgraded=True))["spec"]
    renamed: Json = json.loads(json.dumps(spec).replace(model, name))
    main = renamed["template"]["spec"]["containers"][0]
    main["image"] = f"registry.example.com/apps/{name}:{random.randbytes(6).hex()}"
    main["resources"] = inputs.resources(random.randint(50, 900), random.randint(64, 2048))
    return renamed | {"replicas": random.randint(1, 12)}


def built_ins(number: int, metadata: Json, random: Random) -> Iterator[Json]:
    name, port = metadata["name"], random.randint(1024, 9999)
    pods, rbac = {"app": name}, "rbac.authorization.k8s.io"

    yield manifest("apps/v1", "Deployment", metadata, spec=deployment_spec(number, name, random))
    ports = [{"name": "http", "port": 80, "targetPort": port}]
    yield manifest("v1", "Service", metadata, spec={"selector": pods, "ports": ports})
    lines = (f"{operators.word(random)}: {random.random():.4f}\n" for _ in range(20))
    yield manifest("v1", "ConfigMap", metadata, data={"settings.yaml": "".join(lines)})
    yield manifest("v1", "ServiceAccount", metadata, automountServiceAccountToken=False)
    yield manifest(
        f"{rbac}/v1",
        "RoleBinding",
        metadata,
        roleRef={"apiGroup": rbac, "kind": "ClusterRole", "name": "view"},
        subjects=[{"kind": "ServiceAccount", "name": name, "namespace": metadata["namespace"]}],
    )
    usage = {"type": "Utilization", "averageUtilization": random.randint(50, 90)}
    scaler = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
        "maxReplicas": random.randint(12, 60),
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": usage}}],
    }
    yield manifest("autoscaling/v2", "HorizontalPodAutoscaler", metadata, spec=scaler)

    if number % 2:
        backend = {"service": {"name": name, "port": {"name": "http"}}}
        paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
        rules = [{"host": f"{name}.example.com", "http": {"paths": paths}}]
        yield manifest("networking.k8s.io/v1", "Ingress", metadata, spec={"rules": rules})
        budget = {"maxUnavailable": 1, "selector": {"matchLabels": pods}}
        yield manifest("policy/v1", "PodDisruptionBudget", metadata, spec=budget)
    else:
        callers = [{"podSelector": {"matchLabels": {"app": operators.word(random)}}}]
        ingress = [{"from": callers, "ports": [{"port": port, "protocol": "TCP"}]}]
        policy = {"podSelector": {"matchLabels": pods}, "ingress": ingress}
        yield manifest("networking.k8s.io/v1", "NetworkPolicy", metadata, spec=policy)
        task = {"name": "clean", "image": f"registry.example.com/jobs/{name}:1.4.0"}
        pod = {"restartPolicy": "OnFailure", "containers": [task]}
        job = {
            "schedule": f"{random.randrange(60)} {random.randrange(24)} * * *",
            "jobTemplate": {"spec": {"template": {"spec": pod}}},
        }
        yield manifest("batch/v1", "CronJob", metadata, spec=job)


class Repository:
    """The operators' CRDs, the teams' Namespaces, and the objects of many applications."""

    def __init__(self, objects: int) -> None:
        self.kinds = operators.kinds()
        # A cluster has CRDs that nothing uses. Here that is every third, of all sizes.
        self.used_kinds = [
            kind
            for place, kind in enumerate(self.kinds)
            if (place + place // len(operators.COMPONENTS)) % 3
        ]
        assert len(self.used_kinds) == APPS_PER_ROUND * CUSTOM_PER_APP
        self.crds = [kind.crd() for kind in self.kinds]
        self.namespaces = [manifest("v1", "Namespace", {"name": name}) for name in NAMESPACES]
        self.objects = list(itertools.islice(self.applications(), objects))

    def applications(self) -> Iterator[Json]:
        """Without end: two built-in objects, then a custom one."""
        random, custom_kinds = Random(1), itertools.cycle(self.used_kinds)
        for number in itertools.count():
            name, team = f"{random.choice(operators.NOUNS)}-{number}", random.choice(NAMESPACES)
            labels = {"app.kubernetes.io/name": name, "team": team}
            metadata = {"name": name, "namespace": team, "labels": labels}
            ordinary = built_ins(number, metadata, random)
            for _ in range(CUSTOM_PER_APP):
                yield from itertools.islice(ordinary, BUILT_IN_PER_APP // CUSTOM_PER_APP)
                yield next(custom_kinds).instance(metadata, random)

    def broken_object(self) -> Json:
        metadata = {"name": "broken", "namespace": NAMESPACES[0]}
        instance = self.used_kinds[0].instance(metadata, Random(1))
        operators.break_a_rule(instance)
        return instance

    def files(self) -> dict[str, str]:
        """Half of the apps have a file for each object, and half are rendered into one."""
        files: dict[str, list[Json]] = defaultdict(list, {"namespaces.yaml": self.namespaces})
        for kind, crd in zip(self.kinds, self.crds, strict=True):
            files[f"crds/{kind.operator}/{kind.plural}.yaml"].append(crd)
        for place, item in enumerate(self.objects):
            folder = "apps/{namespace}/{name}".format(**item["metadata"])
            is_rendered = place // ROUND % 2
            files[f"{folder}/{'all' if is_rendered else item['kind'].lower()}.yaml"].append(item)
        return {path: inputs.yaml_file(manifests) for path, manifests in files.items()}
