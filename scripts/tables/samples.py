"""A value for any field, which is not its zero and is likely to be valid."""

from oracle.api import Json

from .schemas import ITEM, Schemas

SCALARS: dict[str, Json] = {
    "any": {"a": 1},
    "bool": True,
    "bytes": "YQ==",
    "int": 1,
    "intorstring": 1,
    "number": 1,
    "quantity": "1",
    "string": "a",
    "time": "2025-01-02T03:04:05Z",
}
HANDLER = {"exec": {"command": ["a"]}}
# Where the schema alone leads to an invalid value, and so would hide the fields inside it.
VALID: dict[str, Json] = {
    "Container.env": [{"name": "a"}],
    "Container.lifecycle": {"preStop": HANDLER},
    "DeviceClaim.constraints": [{"matchAttribute": "example.com/a"}],
    "DeviceClaim.requests": [
        {"name": "a", "firstAvailable": [{"name": "a", "deviceClassName": "a"}]}
    ],
    "EnvVar.valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}},
    "Lifecycle.postStart": HANDLER,
    "Lifecycle.preStop": HANDLER,
    "PersistentVolumeClaimSpec.dataSource": {"kind": "PersistentVolumeClaim", "name": "a"},
    "PersistentVolumeClaimSpec.dataSourceRef": {"kind": "PersistentVolumeClaim", "name": "a"},
    "PodSpec.containers": [{"name": "a", "image": "a"}],
    "SecurityContext.procMount": "Unmasked",
    "StatefulSetSpec.updateStrategy": {"type": "RollingUpdate"},
}


def sample(schemas: Schemas, type_name: str, field: str) -> Json:
    if valid := VALID.get(f"{type_name.split('.')[-1]}.{field}"):
        return valid
    schema = schemas.types[type_name]["properties"][field]
    if options := [option for option in schema.get("enum", []) if option]:
        return options[0]
    return of_type(schemas, schemas.type_name(schema))


def of_type(schemas: Schemas, written: str) -> Json:
    if written.startswith(ITEM):
        return [of_type(schemas, written[2:])]
    if written.startswith("{}"):
        return {"a": of_type(schemas, written[2:])}
    if written in SCALARS:
        return SCALARS[written]
    required = schemas.types[written].get("required", [])
    return {field: sample(schemas, written, field) for field in required}


def with_volume(value: Json) -> Json:
    """A seed whose pod spec has the volume that a sample mount names."""
    if not isinstance(value, dict):
        return value
    volumes = {"volumes": [{"name": "a"}]} if "containers" in value else {}
    return {key: with_volume(inner) for key, inner in value.items()} | volumes
