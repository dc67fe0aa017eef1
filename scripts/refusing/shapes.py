"""Walks an object beside its schema, to find every place where an edit can go."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from generate_schema import Kind, Schemas
from oracle.api import Json
from oracle.edits import Path

LIST, MAP = "[]", "{}"
# Where a request goes is not the object's to say, and apply ignores status.
ROUTING: list[Path] = [("apiVersion",), ("kind",), ("metadata", "namespace"), ("status",)]


@dataclass(frozen=True)
class Field:
    owner: str
    name: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}"


@dataclass(frozen=True)
class Place:
    """A field of one object, or an item or entry within that field."""

    path: Path
    field: Field
    holder: Field | None
    """The field whose value has this one."""
    type: str
    present: bool
    value: Json = None


class Shapes:
    def __init__(self, schemas: Schemas) -> None:
        self.schemas = schemas
        self.roots = {kind.type for kind in schemas.kinds}
        self.fields = cache(schemas.fields)

    def is_object(self, type_name: str) -> bool:
        return type_name in self.schemas.types

    def schema(self, field: Field) -> Json:
        return self.schemas.types[field.owner]["properties"][field.name]

    def enum(self, field: Field) -> list[str]:
        schema = self.schema(field)
        return list(schema.get("items", schema).get("enum", []))

    def pruned(self, value: Json, type_name: str) -> Json:
        """The value without the fields that this server lacks."""
        if type_name.startswith(LIST):
            return [self.pruned(item, type_name[2:]) for item in value]
        if type_name.startswith(MAP):
            return {key: self.pruned(entry, type_name[2:]) for key, entry in value.items()}
        if not self.is_object(type_name):
            return value
        known = self.fields(type_name)
        return {name: self.pruned(value[name], known[name]) for name in value if name in known}

    def places(self, manifest: Json, kind: Kind) -> Iterator[Place]:
        return self.places_in_object(manifest, kind.type, (), None)

    def places_in_object(
        self, value: Json, owner: str, path: Path, holder: Field | None
    ) -> Iterator[Place]:
        for name, type_name in self.fields(owner).items():
            at = (*path, name)
            if at not in ROUTING and not (name == "status" and owner in self.roots):
                field = Field(owner, name)
                yield from self.places_from(
                    Place(at, field, holder, type_name, name in value, value.get(name))
                )

    def places_from(self, place: Place) -> Iterator[Place]:
        yield place
        if not place.present:
            return
        if self.is_object(place.type):
            yield from self.places_in_object(place.value, place.type, place.path, place.field)
        elif place.type.startswith((LIST, MAP)):
            steps = range(len(place.value)) if place.type.startswith(LIST) else place.value
            for step in steps:
                path, inner = (*place.path, step), place.type[2:]
                yield from self.places_from(
                    Place(path, place.field, place.holder, inner, True, place.value[step])
                )

    def all_fields(self, kinds: list[Kind]) -> set[Field]:
        """Every field that a manifest of these kinds can have, outside status."""
        found: set[Field] = set()
        pending, seen = [kind.type for kind in kinds], set()
        while pending:
            owner = pending.pop()
            if owner in seen or not self.is_object(owner):
                continue
            seen.add(owner)
            for name, type_name in self.fields(owner).items():
                if not (owner in self.roots and (name,) in ROUTING):
                    found.add(Field(owner, name))
                    pending.append(type_name.lstrip(LIST + MAP))
        return found
