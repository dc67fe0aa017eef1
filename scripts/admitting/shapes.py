"""Random structural schemas, each with a way to make values that fit it, and ones that nearly do."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from oracle.api import Json

from . import strings
from .dice import Dice

NAMES = ["size", "mode", "host", "ports", "x-y", "a.b", "type", "items", "metadata"]
KEYS = ["a", "b", "c.d/e", "F g"]
WORDS = ["", "a", "on", "web", "éé", "日本語", "alpha", "😀😀", "production"]
INTEGERS = [-5, -1, 0, 1, 2, 3, 4, 6, 10, 15, 100, 2**31, 2**53 + 1]
FRACTIONS = [-0.5, 0.1, 0.3, 0.75, 1.5, 2.5, 1e-7]
ANYTHING: list[Json] = [1, "a", True, 0.5, [], [1, "a"], {"a": {"b": 1}}, [{"a": None}]]
JUNCTORS = ["allOf", "anyOf", "oneOf", "not"]
PRESERVE = "x-kubernetes-preserve-unknown-fields"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"
MAP_TYPES = {MAP_TYPE: ["atomic", "granular"]}


@dataclass
class Shape:
    schema: Json
    fit: Callable[[], Json]
    """Mostly: it takes no heed of allOf and its like."""
    near: Callable[[], Json]
    """A value of the right type, on either side of some limit."""
    properties: dict[str, "Shape"] = field(default_factory=dict)
    each: "Shape | None" = None


def distinct(items: list[Json], identity: Callable[[Json], Json]) -> list[Json]:
    return list({json.dumps(identity(item), sort_keys=True): item for item in items}.values())


class Shaper:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice

    def shape(self, depth: int) -> Shape:
        makers: list[Callable[[], Shape]] = [self.scalar] * 8
        makers += [self.int_or_string, self.free, self.embedded]
        if depth:
            nested = (self.record, self.map, self.plain_list, self.set, self.keyed_list)
            makers += [partial(maker, depth - 1) for maker in nested] * 2
        return self.dice.choice(makers)()

    def pooled(self, schema: Json, fitting: list[Json], near: list[Json]) -> Shape:
        return Shape(schema, lambda: self.dice.choice(fitting), lambda: self.dice.choice(near))

    def scalar(self) -> Shape:
        makers = [self.word, self.formatted, self.patterned, self.number, self.boolean]
        shape = self.dice.choices(makers, [2, 4, 2, 4, 1])[0]()
        if self.dice.chance(0.1):
            allowed = distinct([shape.fit() for _ in range(3)], lambda value: value)
            shape.schema["enum"], shape.fit = allowed, lambda: self.dice.choice(allowed)
        return self.with_junctor(shape)

    def boolean(self) -> Shape:
        return self.pooled({"type": "boolean"}, [True, False], [True, False])

    def word(self) -> Shape:
        limits = self.dice.sparse(0.6, minLength=[1, 2, 3], maxLength=[3, 4, 5])
        least, most = limits.get("minLength", 0), limits.get("maxLength", 99)
        fitting = [word for word in WORDS if least <= len(word) <= most]
        return self.pooled({"type": "string"} | limits, fitting, WORDS)

    def formatted(self) -> Shape:
        name, examples = self.dice.choice(list(strings.FORMATS.items()))
        near = [*examples, *(self.dice.nudged(self.dice.choice(examples)) for _ in range(6))]
        return self.pooled({"type": "string", "format": name}, examples[:1], near)

    def patterned(self) -> Shape:
        pattern = strings.pattern(self.dice)
        near = [*map(self.dice.nudged, pattern.examples), pattern.examples[0] + "\n"]
        return self.pooled({"type": "string", "pattern": pattern.text}, pattern.examples, near)

    def number(self) -> Shape:
        dice, is_whole = self.dice, self.dice.chance(0.6)
        schema = {"type": "integer" if is_whole else "number"}
        limits = dice.sparse(0.5, minimum=[-1, 0, 1, 0.5], maximum=[10, 15, 100, 10.5])
        if is_whole and dice.chance(0.9):
            limits = {key: int(limit) for key, limit in limits.items()}
        flags = {f"exclusive{key.title()}": True for key in limits if dice.chance(0.3)}
        step = dice.sparse(0.25, multipleOf=[2, 3] if is_whole else [2, 0.1, 0.25, 1.5])
        schema |= dice.sparse(0.3, format=["int32", "int64"] if is_whole else ["float", "double"])
        pool = INTEGERS if is_whole else INTEGERS + FRACTIONS
        low, high = limits.get("minimum", -9), limits.get("maximum", 999)
        fitting = [one for one in pool if low < one < high and not one % step.get("multipleOf", 1)]
        edges = [limit + off for limit in limits.values() for off in (-1, 0, 0, 1)]
        near = [*pool, *edges, *edges, 2.0, 6.0, 1e20, 2**63 - 1, 2**63]
        fitting += [] if is_whole or step else [1.5, 2.5]
        return self.pooled(schema | limits | flags | step, fitting or [6], near)

    def int_or_string(self) -> Shape:
        schema = {"x-kubernetes-int-or-string": True} | self.dice.sparse(
            0.3,
            anyOf=[[{"type": "integer"}, {"type": "string"}]],
            pattern=[r"^\d+%$"],
            minimum=[1],
            maxLength=[3],
        )
        return self.pooled(schema, [1, 80, "25%"], [0, -1, "", "http", "1000%", 2.0, 0.5, 2**31])

    def free(self) -> Shape:
        if self.dice.chance(0.5):
            return self.pooled({PRESERVE: True}, ANYTHING, ANYTHING)
        opening = self.dice.choice([{PRESERVE: True}, {"additionalProperties": True}, {}])
        values = [{"a": value} for value in ANYTHING]
        return self.pooled({"type": "object"} | opening, values if opening else [{}], values)

    def embedded(self) -> Shape:
        schema: Json = {"type": "object", "x-kubernetes-embedded-resource": True}
        declared = {"properties": {"spec": {"type": "string"}}}
        schema |= self.dice.choice([{PRESERVE: True}, declared, {PRESERVE: True} | declared])
        whole = {"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": "a"}

        def near() -> Json:
            metadata = self.dice.sparse(
                0.15,
                name=["A b", "a/b", "..", "", 1],
                generateName=["a-", "%"],
                namespace=["shop", "A.b"],
                labels=[{"a": "b"}, {"a b": "c"}, {"a": "-"}, {"a": 1}],
                annotations=[{"a": "b"}, {"/": ""}],
                finalizers=[["a/b"], ["a b"]],
                ownerReferences=[[{"name": "a"}]],
                creationTimestamp=[None, "today"],
                colour=["red"],
            )
            header = self.dice.sparse(
                0.25, apiVersion=["", "a/v1", "a/b/c", 1], kind=["", "a b", "a-b", "1a"]
            )
            return whole | header | {"metadata": metadata}

        return Shape(schema, lambda: dict(whole), near)

    def member(self, depth: int) -> Shape:
        shape = self.shape(depth)
        shape.schema |= self.dice.sparse(0.15, nullable=[True])
        # A default has to fit for certain.
        is_plain = not any(f'"{key}"' in json.dumps(shape.schema) for key in [*JUNCTORS, "pattern"])
        if is_plain and self.dice.chance(0.2):
            shape.schema["default"] = shape.fit()
        return shape

    def record(self, depth: int, keys: dict[str, Shape] | None = None) -> Shape:
        dice, keys = self.dice, keys or {}
        members = {name: self.member(depth) for name in dice.some(NAMES, 1, 3)}
        required = [name for name in members if dice.chance(0.3)]
        required += [name for name, key in keys.items() if "default" not in key.schema]
        members |= keys
        schema = {"type": "object", "properties": {n: one.schema for n, one in members.items()}}
        if required:
            schema["required"] = required
        schema |= dice.sparse(0.1, **{PRESERVE: [True]}) | dice.sparse(0.1, **MAP_TYPES)
        schema |= dice.sparse(0.06, minProperties=[1], maxProperties=[max(2, len(members) - 1)])

        def value(share: float, needed: list[str]) -> Json:
            return {n: one.fit() for n, one in members.items() if n in needed or dice.chance(share)}

        shape = Shape(schema, lambda: value(0.85, required), lambda: value(0.5, []), members)
        return self.with_junctor(shape)

    def map(self, depth: int) -> Shape:
        each = self.member(depth)
        schema = {"type": "object", "additionalProperties": each.schema}
        schema |= self.dice.sparse(0.3, minProperties=[1], maxProperties=[2, 3])
        schema |= self.dice.sparse(0.2, **MAP_TYPES)

        def value(least: int, most: int) -> Json:
            return {key: each.fit() for key in self.dice.some(KEYS, least, most)}

        return Shape(schema, lambda: value(1, 2), lambda: value(0, 4), each=each)

    def list_of(self, each: Shape, marks: Json, identity: Callable[[Json], Json]) -> Shape:
        schema = {"type": "array", "items": each.schema} | marks
        schema |= self.dice.sparse(0.3, minItems=[1], maxItems=[3, 4])

        def value(least: int, most: int) -> Json:
            return distinct([each.fit() for _ in range(self.dice.randint(least, most))], identity)

        return self.with_junctor(Shape(schema, lambda: value(1, 3), lambda: value(0, 6), each=each))

    def plain_list(self, depth: int) -> Shape:
        marks = self.dice.sparse(0.4, **{LIST_TYPE: ["atomic"]})
        return self.list_of(self.member(depth), marks, lambda _: self.dice.random())

    def set(self, depth: int) -> Shape:
        each = self.scalar() if self.dice.chance(0.8) else self.record(0)
        if each.properties:
            each.schema[MAP_TYPE] = "atomic"
        return self.list_of(each, {LIST_TYPE: "set"}, lambda item: item)

    def keyed_list(self, depth: int) -> Shape:
        keys = {"name": self.word()}
        if self.dice.chance(0.4):
            schema = {"type": "integer"} | self.dice.sparse(0.6, default=[80])
            keys["port"] = self.pooled(schema, [80, 443], [0, 80.0])
        marks = {LIST_TYPE: "map", "x-kubernetes-list-map-keys": list(keys)}
        each = self.record(depth, keys)
        return self.list_of(each, marks, lambda item: [item["name"], item.get("port", 80)])

    def with_junctor(self, shape: Shape) -> Shape:
        if self.dice.chance(0.12):
            shape.schema |= self.junction(shape)
        return shape

    def junction(self, shape: Shape) -> Json:
        junctor = self.dice.choice(JUNCTORS)
        branches = [self.condition(shape) for _ in range(self.dice.randint(1, 3))]
        return {junctor: branches[0] if junctor == "not" else branches}

    def condition(self, shape: Shape) -> Json:
        """Checks alone, as a structural schema has no types under a junctor."""
        dice = self.dice
        if dice.chance(0.1):
            return self.junction(shape)
        if names := [name for name in shape.properties if name != "metadata"]:
            name = dice.choice(names)
            inner = {"properties": {name: self.condition(shape.properties[name])}}
            return dice.choice([{"required": [name]}, {"required": [name]}, inner])
        conditions: dict[str, list[Json]] = {
            "string": [{"minLength": 3}, {"maxLength": 9}, {"pattern": "a"}, {"format": "ipv4"}],
            "integer": [{"minimum": 3}, {"maximum": 6}, {"multipleOf": 2}],
            "number": [{"minimum": 2.5}, {"maximum": 6}, {"multipleOf": 0.5}],
            "array": [{"minItems": 2}, {"maxItems": 2}],
            "object": [{"minProperties": 2}, {"maxProperties": 1}],
        }
        return dice.choice([*conditions.get(shape.schema.get("type"), []), {"enum": [shape.fit()]}])
