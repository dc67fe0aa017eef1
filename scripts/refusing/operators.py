"""The ways to edit one place. Each lists all that it could do there, valid or not."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from oracle.api import Json
from oracle.edits import REMOVE, Edit, Editor

from . import values
from .shapes import LIST, MAP, Field, Place, Shapes

Change = list[Edit]
NUMBERS = ("int", "number")
VALUES_BY_TYPE: dict[str, list[Json]] = {
    "quantity": values.QUANTITIES,
    "intorstring": values.INT_OR_STRING,
    "time": values.TIMES,
    "bytes": values.BYTES,
    "any": values.ANYTHING,
}
CROWDS = (4, 9, 21, 33, 65, 101, 257)


@dataclass(frozen=True)
class Supplies:
    shapes: Shapes
    random: Random
    donated: dict[Field, list[Json]]
    """The values that each field has in some seed."""


@dataclass(frozen=True)
class Spot:
    """A place, with what operators need to know of its surroundings."""

    place: Place
    parent: Json
    supplies: Supplies

    def setting(self, candidates: list[Json]) -> list[Change]:
        place = self.place
        return [
            [Edit(place.path, value)]
            for value in candidates
            if not (place.present and type(value) is type(place.value) and value == place.value)
        ]

    def renaming(self, names: list[str]) -> list[Change]:
        path, value = self.place.path, self.place.value
        return [
            [Edit(path, REMOVE), Edit((*path[:-1], name), value)]
            for name in names
            if name not in self.parent
        ]

    def suited(self, table: dict[str, list[Json]]) -> list[Json]:
        return values.suited(table, self.place.field.owner, self.place.field.name)

    def is_field(self) -> bool:
        return self.place.type == self.supplies.shapes.fields(self.place.field.owner).get(
            self.place.field.name
        )


def drop(spot: Spot) -> list[Change]:
    return spot.setting([REMOVE])


def zero_of(spot: Spot) -> Json:
    type_name = spot.place.type
    if type_name.startswith(LIST):
        return []
    if type_name.startswith(MAP) or spot.supplies.shapes.is_object(type_name):
        return {}
    return {"int": 0, "number": 0, "bool": False}.get(type_name, "")


def empty(spot: Spot) -> list[Change]:
    return spot.setting([zero_of(spot)])


def null(spot: Spot) -> list[Change]:
    return spot.setting([None])


def flip(spot: Spot) -> list[Change]:
    return spot.setting([True, False] if spot.place.type == "bool" else [])


def characters(spot: Spot) -> list[Change]:
    return spot.setting(values.CHARACTERS if spot.place.type == "string" else [])


def length(spot: Spot) -> list[Change]:
    return spot.setting([*values.LENGTHS] if spot.place.type == "string" else [])


def odd(spot: Spot) -> list[Change]:
    """Addresses for an address, schedules for a schedule, and so on."""
    if spot.place.type == "string":
        return spot.setting(spot.suited(values.STRINGS_BY_FIELD))
    return spot.setting(VALUES_BY_TYPE.get(spot.place.type, []))


def enum(spot: Spot) -> list[Change]:
    place = spot.place
    if place.type != "string":
        return []
    words = spot.supplies.shapes.enum(place.field) or spot.suited(values.WORDS_BY_FIELD)
    return spot.setting([*words, words[0].swapcase(), "Sometimes"] if words else [])


def boundary(spot: Spot) -> list[Change]:
    if spot.place.type not in NUMBERS:
        return []
    return spot.setting([*values.BOUNDARIES, *spot.suited(values.NUMBERS_BY_FIELD)])


def negative(spot: Spot) -> list[Change]:
    return spot.setting([*values.NEGATIVE] if spot.place.type in NUMBERS else [])


def huge(spot: Spot) -> list[Change]:
    return spot.setting([*values.HUGE] if spot.place.type in NUMBERS else [])


def retype(spot: Spot) -> list[Change]:
    value = spot.place.value
    if isinstance(value, list):
        return spot.setting([*value[:1], "a", {}, [value]])
    if isinstance(value, dict):
        return spot.setting([[value], [], "a", True])
    if isinstance(value, str):
        return spot.setting([7, 1.5, True, [value], {"a": value}])
    return spot.setting([str(value).lower(), 1.5, float(value), 1, True, [value]])


def misspell(spot: Spot) -> list[Change]:
    name = spot.place.field.name
    return spot.renaming([f"{name}s", name[:-1], name.capitalize()] if spot.is_field() else [])


def key(spot: Spot) -> list[Change]:
    """Renames an entry of a map, or gives it a twin under another key."""
    place = spot.place
    if spot.is_field() or not isinstance(spot.parent, dict):
        return []
    keys = values.KEYS
    if place.type == "quantity":
        keys = values.RESOURCES + keys[:6]
    elif place.field.name == "annotations":
        keys = values.ANNOTATIONS + keys
    renamings = spot.renaming(keys)
    return [change[spot.supplies.random.randrange(2) :] for change in renamings]


def duplicate(spot: Spot) -> list[Change]:
    items = spot.place.value
    return spot.setting([[*items, item] for item in items] if isinstance(items, list) else [])


def reorder(spot: Spot) -> list[Change]:
    items = spot.place.value
    return spot.setting([items[::-1]] if isinstance(items, list) else [])


def numbered(item: Json, number: int) -> Json:
    """A copy of a list's item that differs from the other copies."""
    if isinstance(item, dict):
        names = [name for name in ("name", "key") if isinstance(item.get(name), str)]
        return item | {name: numbered(item[name], number) for name in names}
    if isinstance(item, str):
        return f"192.0.2.{number % 250 + 1}" if item.startswith("192.") else f"n{number}{item}"
    return item + number if isinstance(item, int) else item


def crowd(spot: Spot) -> list[Change]:
    """Grows a list or map past the sizes at which limits tend to lie."""
    place = spot.place
    if not place.value or not place.type.startswith((LIST, MAP)):
        return []
    sizes = [size for size in CROWDS if size * len(str(place.value)) < 30_000]
    if isinstance(place.value, list):
        *others, last = place.value
        grown: list[Json] = [
            [*others, last, *(numbered(last, n) for n in range(1, size - len(others)))]
            for size in sizes
        ]
    else:
        name, entry = next(iter(place.value.items()))
        grown = [place.value | {f"{name}{n}": entry for n in range(size - 1)} for size in sizes]
    return spot.setting(grown)


def graft(spot: Spot) -> list[Change]:
    """Takes the field's value from another seed, or from elsewhere in this one."""
    if not spot.is_field():
        return []
    donated = spot.supplies.donated.get(spot.place.field, [])
    grafts = spot.supplies.random.sample(donated, min(len(donated), 8))
    if isinstance(spot.place.value, list):
        # A field of no fixed type may be a list here and a map in another seed.
        grafts += [spot.place.value + items[:1] for items in grafts if isinstance(items, list)]
    return spot.setting(grafts)


def add(spot: Spot) -> list[Change]:
    """Makes up a value from the schema."""
    field, supplies = spot.place.field, spot.supplies
    if not spot.is_field():
        return []
    editor = Editor(supplies.shapes.schemas.types, supplies.random)
    made_up = [editor.value(field.name, supplies.shapes.schema(field))]
    if spot.place.type == f"{LIST}string":
        made_up += [["Not_Valid"], [""]]
    return spot.setting(made_up)


@dataclass(frozen=True)
class Operator:
    changes: Callable[[Spot], list[Change]]
    weight: float
    needs_value: bool = False
    """Whether it passes over fields that the seed leaves out."""
    is_local: bool = False
    """Whether the verdict turns on the seed, so that the same change is worth trying in each."""

    @property
    def name(self) -> str:
        return self.changes.__name__


OPERATORS = [
    Operator(drop, 4, needs_value=True, is_local=True),
    Operator(empty, 4, is_local=True),
    Operator(null, 0.3, needs_value=True),
    Operator(flip, 3, is_local=True),
    Operator(characters, 5),
    Operator(length, 2),
    Operator(odd, 8),
    Operator(enum, 8, is_local=True),
    Operator(boundary, 5),
    Operator(negative, 3),
    Operator(huge, 2),
    Operator(retype, 0.6, needs_value=True),
    Operator(misspell, 0.2, needs_value=True),
    Operator(key, 6, needs_value=True),
    Operator(duplicate, 4, needs_value=True, is_local=True),
    Operator(reorder, 1, needs_value=True),
    Operator(crowd, 1.5, needs_value=True),
    Operator(graft, 4, is_local=True),
    Operator(add, 1.5, is_local=True),
]
