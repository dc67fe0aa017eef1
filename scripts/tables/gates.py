"""Finds the fields that a server knows but drops, because their feature gate is off.

Each kind's seed is sent as a dry run with one more field set, for every field that can be reached by
way of valid objects. The server does not say which gate dropped a field, so GATES names them. A
dropped field that has no name there stops the script.
"""

import re
import subprocess
from collections import defaultdict
from http import HTTPStatus

from oracle.api import ApiServer, Json
from oracle.edits import Edit, Path, edited
from oracle.play import collection, named, new_name, seed_of

from .samples import sample, with_volume
from .schemas import Kind, Schemas

Field = tuple[str, str]

# Types are named without their group and version.
GATES = {
    "ClusterTrustBundleProjection": ["VolumeProjection.clusterTrustBundle"],
    "ContainerRestartRules": [
        "Container.restartPolicy",
        "Container.restartPolicyRules",
        "EphemeralContainer.restartPolicy",
        "EphemeralContainer.restartPolicyRules",
    ],
    "ContainerStopSignals": ["Lifecycle.stopSignal"],
    "CoordinatedLeaderElection": ["LeaseSpec.preferredHolder", "LeaseSpec.strategy"],
    "CrossNamespaceVolumeDataSource": ["TypedObjectReference.namespace"],
    "CustomResourceFieldSelectors": ["CustomResourceDefinitionVersion.selectableFields"],
    "DRAConsumableCapacity": [
        "Device.allowMultipleAllocations",
        "DeviceCapacity.requestPolicy",
        "DeviceConstraint.distinctAttribute",
        "DeviceSubRequest.capacity",
        "ExactDeviceRequest.capacity",
    ],
    "DRADeviceBindingConditions": [
        "Device.bindingConditions",
        "Device.bindingFailureConditions",
        "Device.bindsToNode",
    ],
    "DRADeviceTaints": [
        "Device.taints",
        "DeviceSubRequest.tolerations",
        "ExactDeviceRequest.tolerations",
    ],
    "DRAExtendedResource": ["DeviceClassSpec.extendedResourceName"],
    "DRAPartitionableDevices": [
        "Device.allNodes",
        "Device.consumesCounters",
        "Device.nodeName",
        "Device.nodeSelector",
        "ResourceSliceSpec.perDeviceNodeSelection",
        "ResourceSliceSpec.sharedCounters",
    ],
    "DynamicResourceAllocation": ["PodSpec.resourceClaims", "ResourceRequirements.claims"],
    "EnvFiles": ["EnvVarSource.fileKeyRef"],
    "HostnameOverride": ["PodSpec.hostnameOverride"],
    "HPAConfigurableTolerance": ["HPAScalingRules.tolerance"],
    "ImageVolume": ["Volume.image"],
    "InPlacePodVerticalScaling": ["Container.resizePolicy", "EphemeralContainer.resizePolicy"],
    "JobManagedBy": ["JobSpec.managedBy"],
    "JobSuccessPolicy": ["JobSpec.successPolicy"],
    "MatchLabelKeysInPodAffinity": [
        "PodAffinityTerm.matchLabelKeys",
        "PodAffinityTerm.mismatchLabelKeys",
    ],
    "MaxUnavailableStatefulSet": ["RollingUpdateStatefulSetStrategy.maxUnavailable"],
    "MutableCSINodeAllocatableCount": ["CSIDriverSpec.nodeAllocatableUpdatePeriodSeconds"],
    "PodCertificateRequest": ["VolumeProjection.podCertificate"],
    "PodLevelResources": ["PodSpec.resources"],
    "PodLifecycleSleepAction": ["LifecycleHandler.sleep"],
    "PreferSameTrafficDistribution": ["EndpointHints.forNodes"],
    "ProcMountType": ["SecurityContext.procMount"],
    "RecursiveReadOnlyMounts": ["VolumeMount.recursiveReadOnly"],
    "SELinuxChangePolicy": ["PodSecurityContext.seLinuxChangePolicy"],
    "ServiceTrafficDistribution": ["ServiceSpec.trafficDistribution"],
    "SupplementalGroupsPolicy": ["PodSecurityContext.supplementalGroupsPolicy"],
    "UserNamespacesSupport": ["PodSpec.hostUsers"],
    "VolumeAttributesClass": [
        "PersistentVolumeClaimSpec.volumeAttributesClassName",
        "PersistentVolumeSpec.volumeAttributesClassName",
    ],
}
GATE_OF = {field: gate for gate, fields in GATES.items() for field in fields}
# The server overwrites or clears these whatever its gates.
OVERWRITTEN = {
    "CertificateSigningRequestSpec.extra",
    "CertificateSigningRequestSpec.uid",
    "CertificateSigningRequestSpec.username",
    "Endpoint.deprecatedTopology",
    "NodeSpec.configSource",
    "ObjectReference.fieldPath",
    "ObjectReference.namespace",
    "ObjectReference.resourceVersion",
    "ObjectReference.uid",
    "Secret.stringData",
    "ServiceSpec.sessionAffinityConfig",
    "TypedLocalObjectReference.apiGroup",
}
NOT_PROBED = {"apiVersion", "kind", "metadata", "status"}


def plain_name(field: Field) -> str:
    type_name, name = field
    return f"{type_name.split('.')[-1]}.{name}"


def value_at(value: Json, path: Path) -> Json:
    try:
        for step in path:
            value = value[step]
    except (KeyError, IndexError, TypeError):
        return None
    return value


class Sweep:
    """Tries each field of one kind, until the server has accepted it in some place."""

    def __init__(self, server: ApiServer, schemas: Schemas, kind: Kind) -> None:
        self.server, self.schemas, self.kind = server, schemas, kind
        self.accepted: set[Field] = set()
        self.dropped: set[Field] = set()

    def stored(self, manifest: Json) -> Json:
        """None if the server refuses it."""
        body = named(manifest, new_name(self.kind))
        status, answer = self.server.call("POST", f"{collection(self.kind)}?dryRun=All", body)
        return answer if status == HTTPStatus.CREATED else None

    def enter(self, manifest: Json, path: Path, written: str) -> None:
        """Tries the fields of the value at this path, or of its first item or entry."""
        value, type_name = value_at(manifest, path), written.lstrip("[]{}")
        if type_name not in self.schemas.types or value is None:
            return
        if type_name != written:
            path = (*path, 0 if isinstance(value, list) else next(iter(value)))
        for name, field_type in self.schemas.fields(type_name).items():
            if name not in NOT_PROBED:
                self.enter(manifest, (*path, name), field_type)
                self.try_field(manifest, (*path, name), (type_name, name))

    def try_field(self, manifest: Json, path: Path, field: Field) -> None:
        if field in self.accepted:
            return
        value = sample(self.schemas, *field)
        grown = edited(manifest, [Edit(path, value)])
        if (stored := self.stored(grown)) is None:
            return
        self.accepted.add(field)
        kept = value_at(stored, path)
        if kept is None or (isinstance(value, str) and kept != value):
            self.dropped.add(field)
        else:
            self.enter(grown, path, self.schemas.fields(field[0])[field[1]])


def gates_that_are_off() -> set[str]:
    metrics = subprocess.check_output(["kubectl", "get", "--raw", "/metrics"], text=True)
    return set(re.findall(r'^kubernetes_feature_enabled\{name="(\w+)".* 0$', metrics, re.MULTILINE))


def probe(server: ApiServer, schemas: Schemas) -> dict[Field, list[str]]:
    """The table's flags for each gated field."""
    holders: dict[str, set[str]] = defaultdict(set)
    droppers: dict[Field, set[str]] = defaultdict(set)
    for kind in schemas.kinds:
        server.call("POST", "/api/v1/namespaces", {"metadata": {"name": kind.name.lower()}})
        sweep = Sweep(server, schemas, kind)
        sweep.enter(with_volume(seed_of(kind)), (), kind.type)
        for type_name, _ in schemas.routes(kind):
            holders[type_name].add(kind.name)
        for field in sweep.dropped:
            if plain_name(field) not in OVERWRITTEN:
                droppers[field].add(kind.name)

    off = gates_that_are_off()
    fields = ((type_name, name) for type_name in holders for name in schemas.fields(type_name))
    expected = {field for field in fields if GATE_OF.get(plain_name(field)) in off}
    if unexplained := droppers.keys() - expected:
        raise SystemExit(f"dropped, but behind no gate in GATES that is off: {sorted(unexplained)}")
    if kept := expected - droppers.keys():
        print(f"behind a gate that is off, but not seen dropped: {sorted(kept)}")

    flags = {}
    for field, kinds in droppers.items():
        flags[field] = [f"gate={GATE_OF[plain_name(field)]}"]
        if kinds != holders[field[0]]:
            flags[field].append(f"in={','.join(sorted(kinds))}")
    return flags
