"""The least valid object of each kind, from which the generator grows others."""

from .api import Json

NAME = "@name@"
LABELS = {"app": "web"}
CONTAINERS = [
    {
        "name": "app",
        "image": "shop/web:1.0",
        "env": [{"name": "a", "value": "1"}, {"name": "b", "value": "2"}],
        "ports": [{"containerPort": 53}],
    }
]
TEMPLATE = {"metadata": {"labels": LABELS}, "spec": {"containers": CONTAINERS}}
WORKLOAD = {"selector": {"matchLabels": LABELS}, "template": TEMPLATE}
JOB = {"template": {"spec": {"restartPolicy": "Never", "containers": CONTAINERS}}}
RULES = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]
BINDING = {
    "roleRef": {"kind": "ClusterRole", "name": "view"},
    "subjects": [{"kind": "User", "name": "a"}],
}
MATCHED = [
    {
        "apiGroups": ["none.example.com"],
        "apiVersions": ["v1"],
        "operations": ["CREATE"],
        "resources": ["a"],
    }
]
WEBHOOK = {
    "name": "a.example.com",
    "admissionReviewVersions": ["v1"],
    "sideEffects": "None",
    "clientConfig": {"service": {"name": "none", "namespace": "none"}},
    "rules": MATCHED,
}
DEVICES = {"devices": {"requests": [{"name": "a", "exactly": {"deviceClassName": "a"}}]}}
SCALED = {
    "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
    "maxReplicas": 9,
}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
OPEN = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
TEXT = {"type": "string"}


def fields(**properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def crd(group: str, schema: Json) -> Json:
    version = {"name": "v1", "served": True, "storage": True, "subresources": {"status": {}}}
    names = {"kind": "Widget", "plural": "widgets"}
    versions = [version | {"schema": {"openAPIV3Schema": schema}}]
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": versions}
    return {"metadata": {"name": f"widgets.{group}"}, "spec": spec}


ROUTE = fields(
    host=TEXT,
    port={"type": "integer", "default": 80},
    weight={"type": "integer", "default": 1},
    tls=fields(secret=TEXT),
)
WIDGET_SPEC = fields(
    size={"type": "integer", "default": 3},
    note=TEXT | {"nullable": True},
    zone=TEXT | {"x-kubernetes-validations": [{"rule": "self == oldSelf"}]},
    routes={
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["host", "port"],
        "items": ROUTE | {"required": ["host"]},
    },
    tags={"type": "array", "x-kubernetes-list-type": "set", "items": TEXT},
    steps={"type": "array", "items": fields(run=TEXT, retries={"type": "integer", "default": 2})},
    pinned={"type": "object", "x-kubernetes-map-type": "atomic", "additionalProperties": TEXT},
    pools={
        "type": "object",
        "additionalProperties": fields(on={"type": "boolean", "default": True}),
    },
    policy=fields(mode=TEXT | {"default": "safe"}, limit={"type": "number"}) | {"default": {}},
    values=OPEN,
)
WIDGET_CRD = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"} | crd(
    "example.com", fields(spec=WIDGET_SPEC, status=OPEN)
)

SEEDS: dict[str, Json] = {
    "APIService": {
        "metadata": {"name": f"v1.{NAME}.example.com"},
        "spec": {
            "group": f"{NAME}.example.com",
            "version": "v1",
            "groupPriorityMinimum": 9,
            "versionPriority": 9,
        },
    },
    "CertificateSigningRequest": {
        "spec": {"signerName": "example.com/a", "usages": ["client auth"]}
    },
    "ClusterRole": {"rules": RULES},
    "ClusterRoleBinding": BINDING,
    "ConfigMap": {"data": {"a": "1"}},
    "ControllerRevision": {"revision": 1, "data": {"a": 1}},
    "CronJob": {"spec": {"schedule": "0 3 * * *", "jobTemplate": {"spec": JOB}}},
    "CSIDriver": {"spec": {}},
    "CSINode": {"spec": {"drivers": [{"name": "a", "nodeID": "a"}]}},
    "CSIStorageCapacity": {"storageClassName": "a"},
    "CustomResourceDefinition": crd(f"{NAME}.example.com", fields(spec=fields(a=TEXT))),
    "DaemonSet": {"spec": WORKLOAD},
    "Deployment": {"spec": WORKLOAD},
    "DeviceClass": {"spec": {}},
    "Endpoints": {"subsets": [{"addresses": [{"ip": "192.0.2.1"}], "ports": [{"port": 80}]}]},
    "EndpointSlice": {
        "addressType": "IPv4",
        "endpoints": [{"addresses": ["192.0.2.1"]}],
        "ports": [{"port": 80}],
    },
    "v1 Event": {"involvedObject": {"kind": "Pod", "name": "a", "namespace": "event"}},
    "events.k8s.io/v1 Event": {
        "eventTime": "2025-01-02T03:04:05.000000Z",
        "reportingController": "example.com/a",
        "reportingInstance": "a",
        "action": "A",
        "reason": "A",
        "type": "Normal",
        "regarding": {"kind": "Pod", "name": "a", "namespace": "event"},
    },
    "FlowSchema": {"spec": {"priorityLevelConfiguration": {"name": "a"}}},
    "HorizontalPodAutoscaler": {"spec": SCALED},
    "Ingress": {
        "spec": {
            "defaultBackend": {"service": {"name": "a", "port": {"number": 80}}},
            "rules": [{"host": "a.example.com"}],
        }
    },
    "IngressClass": {"spec": {"controller": "example.com/a"}},
    "IPAddress": {"spec": {"parentRef": {"resource": "services", "name": "a"}}},
    "Job": {"spec": JOB},
    "Lease": {"spec": {}},
    "LimitRange": {"spec": {"limits": [{"type": "Container", "max": {"cpu": "8"}}]}},
    "MutatingWebhookConfiguration": {"webhooks": [WEBHOOK]},
    "Namespace": {},
    "NetworkPolicy": {"spec": {"podSelector": {}}},
    "Node": {},
    "PersistentVolume": {
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "csi": {"driver": "a", "volumeHandle": "a"},
        }
    },
    "PersistentVolumeClaim": {"spec": CLAIM},
    "Pod": {"spec": {"containers": CONTAINERS}},
    "PodDisruptionBudget": {"spec": {"selector": {"matchLabels": LABELS}}},
    "PodTemplate": {"template": TEMPLATE},
    "PriorityClass": {"value": 9},
    "PriorityLevelConfiguration": {
        "spec": {"type": "Limited", "limited": {"limitResponse": {"type": "Queue", "queuing": {}}}}
    },
    "ReplicaSet": {"spec": WORKLOAD},
    "ReplicationController": {"spec": {"template": TEMPLATE}},
    "ResourceClaim": {"spec": DEVICES},
    "ResourceClaimTemplate": {"spec": {"spec": DEVICES}},
    "ResourceQuota": {"spec": {"hard": {"cpu": "8"}}},
    "ResourceSlice": {
        "spec": {
            "driver": "a.example.com",
            "allNodes": True,
            "pool": {"name": "a", "generation": 1, "resourceSliceCount": 1},
        }
    },
    "Role": {"rules": RULES},
    "RoleBinding": BINDING,
    "RuntimeClass": {"handler": "a"},
    "Secret": {"stringData": {"a": "1"}},
    "Service": {"spec": {"selector": LABELS, "ports": [{"name": "dns", "port": 53}]}},
    "ServiceAccount": {},
    "ServiceCIDR": {"spec": {"cidrs": ["198.51.100.0/24"]}},
    "StatefulSet": {
        "spec": WORKLOAD | {"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM}]}
    },
    "StorageClass": {"provisioner": "example.com/a"},
    "ValidatingAdmissionPolicy": {
        "spec": {
            "matchConstraints": {"resourceRules": MATCHED},
            "validations": [{"expression": "true"}],
        }
    },
    "ValidatingAdmissionPolicyBinding": {
        "spec": {"policyName": "none", "validationActions": ["Warn"]}
    },
    "ValidatingWebhookConfiguration": {"webhooks": [WEBHOOK]},
    "VolumeAttachment": {
        "spec": {"attacher": "a", "nodeName": "a", "source": {"persistentVolumeName": "a"}}
    },
    "VolumeAttributesClass": {"driverName": "a", "parameters": {"a": "1"}},
    "Widget": {"spec": {"zone": "a", "routes": [{"host": "a"}, {"host": "b", "port": 443}]}},
}
