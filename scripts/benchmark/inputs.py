"""The manifests that the benchmark sends. The same arguments always give the same bytes."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]

SERVICES = [
    "accounts",
    "basket",
    "catalog",
    "checkout",
    "invoices",
    "mailer",
    "payments",
    "pricing",
    "reviews",
    "search",
    "shipping",
    "web",
]
OBJECTS_PER_CLUSTER = 35
PLAIN_SCALAR = re.compile(r"[A-Za-z/][\w./-]*(:[\w.-]+)?|\d+(m|Mi)|[A-Z][\w ,.-]*\.")
NOT_STRINGS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}


def yaml_lines(value: Json | list[Any]) -> Iterator[str]:
    """Block YAML, laid out as Helm and Kustomize lay it out."""
    if isinstance(value, list):
        for item in value:
            first, *rest = yaml_lines(item) if isinstance(item, dict) else [yaml_scalar(item)]
            yield f"- {first}"
            yield from (f"  {line}" for line in rest)
        return
    for key, item in value.items():
        if isinstance(item, dict | list) and item:
            indent = "  " if isinstance(item, dict) else ""
            yield f"{key}:"
            yield from (indent + line for line in yaml_lines(item))
        elif isinstance(item, str) and "\n" in item:
            yield f"{key}: |" if item.endswith("\n") else f"{key}: |-"
            yield from (f"  {line}" for line in item.splitlines())
        else:
            yield f"{key}: {yaml_scalar(item)}"


def yaml_scalar(value: object) -> str:
    if (
        isinstance(value, str)
        and PLAIN_SCALAR.fullmatch(value)
        and value.lower() not in NOT_STRINGS
    ):
        return value
    return json.dumps(value)


def yaml_file(manifests: Iterable[Json]) -> str:
    return "".join("\n".join(["---", *yaml_lines(manifest), ""]) for manifest in manifests)


def env(**values: str) -> list[Json]:
    return [{"name": name, "value": value} for name, value in values.items()]


def resources(millicores: int, mebibytes: int) -> Json:
    return {
        "requests": {"cpu": f"{millicores}m", "memory": f"{mebibytes}Mi"},
        "limits": {"cpu": f"{2 * millicores}m", "memory": f"{2 * mebibytes}Mi"},
    }


def service_objects(position: int, cluster: str, upgraded: bool) -> Iterator[Json]:
    """One service of the shop. The upgrade touches every object and adds a ServiceAccount."""
    name, port = SERVICES[position], 7000 + position
    labels = {"cluster": cluster} | ({"app": name} if upgraded else {})
    metadata = {"name": name, "labels": labels}
    has_account = upgraded and position > 0
    peers = {f"{peer.upper()}_ADDR": f"{peer}:7000" for peer in SERVICES[: position // 2]}
    container = {
        "name": "server",
        "image": f"registry.example.com/shop/services/{name}:{'v2.1.0' if upgraded else 'v1.8.3'}",
        "ports": [{"containerPort": port} | ({"name": "grpc"} if upgraded else {})],
        "env": env(PORT=str(port), CLUSTER=cluster, **peers),
        "readinessProbe": {"periodSeconds": 5, "grpc": {"port": port}},
        "livenessProbe": {"periodSeconds": 5, "grpc": {"port": port}},
        "resources": resources(100, 96 if upgraded and position % 4 == 0 else 64),
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "privileged": False,
            "readOnlyRootFilesystem": True,
        },
    }
    pod = {
        "serviceAccountName": name if has_account else "default",
        "terminationGracePeriodSeconds": 10,
        "securityContext": {
            "fsGroup": 2000,
            "runAsGroup": 2000,
            "runAsNonRoot": True,
            "runAsUser": 2000,
        },
        "containers": [container],
    }
    yield {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": pod},
        },
    }
    yield {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata,
        "spec": {
            "type": "ClusterIP",
            "selector": {"app": name},
            "ports": [{"name": "grpc", "port": 7000, "targetPort": port}],
        },
    }
    if has_account:
        yield {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}


def cluster_name(number: int) -> str:
    return f"cluster-{number:04}"


class Fleet:
    """Clusters that all take one upgrade.

    One object in `named_every` names its cluster, and the others are equal across clusters.
    Which ones do moves on by one from each cluster to the next, so every object has its turn.
    """

    PLACEHOLDER = "cluster-name"
    UNNAMED = "any-cluster"

    def __init__(self, named_every: int = 1) -> None:
        self.named_every = named_every
        self.templates = {"running": self.render(False), "desired": self.render(True)}

    def render(self, upgraded: bool) -> dict[int, str]:
        """Each object's YAML, by a place that is the same on both sides."""
        most_per_service = 3
        return {
            most_per_service * position + offset: yaml_file([manifest])
            for position in range(len(SERVICES))
            for offset, manifest in enumerate(service_objects(position, self.PLACEHOLDER, upgraded))
        }

    def file(self, side: str, number: int) -> str:
        name = cluster_name(number)
        return "".join(
            text.replace(
                self.PLACEHOLDER, self.UNNAMED if (place + number) % self.named_every else name
            )
            for place, text in self.templates[side].items()
        )

    def request(self, clusters: int) -> Json:
        def files(side: str) -> Json:
            return {
                f"clusters/{cluster_name(number)}/shop.yaml": self.file(side, number)
                for number in range(clusters)
            }

        sides = {side: {"files": files(side)} for side in self.templates}
        return {**sides, "targetsFrom": "clusters/*"}


def mounts(*names: str) -> list[Json]:
    return [{"name": name, "mountPath": f"/srv/{name}", "readOnly": True} for name in names]


def large_deployment(upgraded: bool) -> Json:
    """A Deployment with four containers: about 3 KB, and 14 KB once a cluster has had it."""
    name = "orders"
    password = {"secretKeyRef": {"name": "orders-database", "key": "password"}}
    app: Json = {
        "name": "app",
        "image": f"registry.example.com/shop/orders:{'3.0.0' if upgraded else '2.7.4'}",
        "args": ["--port=8080", "--settings=/srv/settings/orders.yaml"],
        "env": [
            *env(LOG_FORMAT="json", POOL_SIZE="20", DATABASE_HOST="postgres.shop.svc"),
            *env(**({"QUEUE": "orders-v3"} if upgraded else {})),
            {"name": "DATABASE_PASSWORD", "valueFrom": password},
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "NODE_NAME", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            *env(THREADS="8"),
        ],
        "ports": [
            {"name": "http", "containerPort": 8080},
            {"name": "metrics", "containerPort": 9102, "protocol": "TCP"},
        ],
        "resources": resources(400, 384 if upgraded else 256),
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": "http"}, "periodSeconds": 3},
        "securityContext": {"readOnlyRootFilesystem": True, "capabilities": {"drop": ["ALL"]}},
        "volumeMounts": mounts("settings", "tax-rates", "spool"),
    }
    if not upgraded:
        app["livenessProbe"] = {"tcpSocket": {"port": 8080}, "initialDelaySeconds": 20}
    sidecars = [
        {
            "name": "gateway",
            "image": "registry.example.com/platform/gateway:1.27.2",
            "env": env(BACKEND="127.0.0.1:8080", WORKERS="2"),
            "ports": [{"name": "https", "containerPort": 8443}],
            "resources": resources(100, 64),
            "volumeMounts": mounts("certificate"),
        },
        {"name": "memcached", "image": "memcached:1.6", "ports": [{"containerPort": 11211}]},
        {
            "name": "log-shipper",
            "image": "registry.example.com/platform/log-shipper",
            "env": env(BATCH_SECONDS="10"),
            "volumeMounts": mounts("spool"),
        },
    ]
    pod = {
        "serviceAccountName": name,
        "terminationGracePeriodSeconds": 60,
        "nodeSelector": {"kubernetes.io/os": "linux", "tier": "standard"},
        "imagePullSecrets": [{"name": "pull-token"}],
        "securityContext": {"runAsNonRoot": True, "fsGroup": 3000},
        "tolerations": [
            {"key": "team", "operator": "Equal", "value": "fulfilment", "effect": "NoSchedule"},
            {"key": "drain", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 90},
        ],
        "initContainers": [
            {
                "name": "schema",
                "image": "registry.example.com/shop/orders-schema:2.7.4",
                "command": ["sh", "-c", "schema check && schema upgrade > /tmp/schema.log"],
            }
        ],
        "containers": [app, *sidecars],
        "volumes": [
            {"name": "settings", "configMap": {"name": "orders-settings"}},
            {"name": "tax-rates", "configMap": {"name": "tax-rates"}},
            {"name": "spool", "emptyDir": {}},
            {"name": "certificate", "secret": {"secretName": "orders-certificate"}},
        ],
    }
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {
            "name": name,
            "namespace": "default",
            "labels": {"app.kubernetes.io/name": name, "team": "fulfilment", "layer": "api"},
            "annotations": {
                "example.com/on-call": "fulfilment@example.com",
                "example.com/dashboard": "https://charts.example.com/?app=orders&range=1d",
            },
        },
        "spec": {
            "replicas": 4,
            "selector": {"matchLabels": {"app": name}},
            "strategy": {"rollingUpdate": {"maxSurge": 2, "maxUnavailable": "20%"}},
            "template": {
                "metadata": {
                    "labels": {"app": name, "app.kubernetes.io/component": "api"},
                    "annotations": {"prometheus.io/scrape": "true", "prometheus.io/port": "9102"},
                },
                "spec": pod,
            },
        },
    }
