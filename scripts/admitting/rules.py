"""The family `rules`: a random CEL rule, on a schema that has just the fields it reads."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from oracle.api import Json

from . import definitions, terms
from .case import Case
from .definitions import Attempt, Piece, object_of
from .dice import Dice
from .expressions import Writer
from .stage import Stage

ATTEMPTS_PER_RULE = 2
OPTIONAL_OLD_SELF_SINCE = 30
# Each with its spelling in CEL.
ESCAPED = {
    "x-y": "x__dash__y",
    "a.b": "a__dot__b",
    "a/b": "a__slash__b",
    "a__b": "a__underscores__b",
    "namespace": "__namespace__",
    "if": "__if__",
}
REASONS = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"]


class Fields:
    """`self` is an object, which gains a field whenever the expression wants one."""

    def __init__(self, dice: Dice, is_transition: bool) -> None:
        self.dice, self.is_transition = dice, is_transition
        self.types: dict[str, str] = {}

    def allows(self, template: str) -> bool:
        return self.is_transition or "oldSelf" not in template

    def field(self, cel_type: str) -> str:
        known = [name for name in self.types if self.types[name] == cel_type]
        name = self.dice.choice(list(ESCAPED))
        if known and self.dice.chance(0.3):
            name = self.dice.choice(known)
        elif name in self.types or self.dice.chance(0.85):
            name = f"f{len(self.types)}"
        self.types[name] = cel_type
        return ESCAPED.get(name, name)

    def read(self, cel_type: str) -> str | None:
        root = "oldSelf" if self.is_transition and self.dice.chance(0.4) else "self"
        if cel_type.startswith("opt_"):
            return f"{root}.?{self.field(cel_type.removeprefix('opt_'))}"
        return f"{root}.{self.field(cel_type)}" if terms.schema(cel_type) else None

    def schema(self) -> Json:
        properties = {}
        for name, cel_type in self.types.items():
            extras = self.dice.sparse(
                0.1, nullable=[True], default=[terms.value(self.dice, cel_type)]
            )
            properties[name] = terms.schema(cel_type) | extras
        return object_of(properties | {"other": {"type": "integer"}})

    def value(self, schema: Json, earlier: Json = None) -> Json:
        value: Json = {"other": self.dice.choice([1, 1, 2])}
        for name, cel_type in self.types.items():
            if earlier and name in earlier and self.dice.chance(0.6):
                value[name] = reordered(self.dice, earlier[name])
            elif "nullable" in schema["properties"][name] and self.dice.chance(0.3):
                value[name] = None
            elif self.dice.chance(0.6 if "default" in schema["properties"][name] else 0.94):
                value[name] = terms.value(self.dice, cel_type)
        return value


class Lone:
    """`self` is a scalar, a list or a map."""

    def __init__(self, dice: Dice, is_transition: bool) -> None:
        self.dice, self.is_transition = dice, is_transition
        self.type = ""
        """That of the first value that the expression wants."""

    def allows(self, template: str) -> bool:
        return "self." not in template

    def field(self, cel_type: str) -> str:
        raise NotImplementedError

    def read(self, cel_type: str) -> str | None:
        if not self.type and terms.schema(cel_type):
            self.type = cel_type
        if cel_type != self.type:
            return None
        return "oldSelf" if self.is_transition and self.dice.chance(0.5) else "self"

    def schema(self) -> Json:
        return terms.schema(self.type or "int")

    def value(self, schema: Json, earlier: Json = None) -> Json:
        if earlier is not None and self.dice.chance(0.4):
            return reordered(self.dice, earlier)
        return terms.value(self.dice, self.type or "int")


def reordered(dice: Dice, value: Json) -> Json:
    return value[::-1] if isinstance(value, list) and dice.chance(0.5) else value


@dataclass(frozen=True)
class Holder:
    """Where a rule's subject sits, which decides what it is paired with in an update."""

    schema: Callable[[Json], Json]
    value: Callable[[Dice, Json], Json]


DIRECT = Holder(lambda schema: schema, lambda _, value: value)
IN_MAP = Holder(
    lambda schema: {"type": "object", "additionalProperties": schema, "maxProperties": 2},
    lambda dice, value: {dice.choice("aaab"): value},
)
IN_KEYED_LIST = Holder(
    lambda schema: terms.keyed_list(
        object_of({"name": terms.STRING, "held": schema}) | {"required": ["name"]}
    ),
    lambda dice, value: reordered(
        dice, [{"name": dice.choice("aaab"), "held": value}, {"name": "z"}]
    ),
)
IN_ATOMIC_LIST = Holder(
    lambda schema: {"type": "array", "items": schema, "maxItems": 2},
    lambda dice, value: [value] * dice.choice([1, 1, 2]),
)


def with_optional_old_self(dice: Dice, rule: Json) -> Json:
    unwrapped = {key: re.sub(r"\boldSelf\b", "oldSelf.value()", text) for key, text in rule.items()}
    guard = dice.choice(["!oldSelf.hasValue() || ", "oldSelf.hasValue() && ", ""])
    return unwrapped | {"rule": guard + unwrapped["rule"], "optionalOldSelf": True}


def random_rule(dice: Dice, writer: Writer, is_transition: bool) -> Json:
    if dice.chance(0.55):
        never = "(self == oldSelf && false)" if is_transition else "false"
        rule = {"rule": never, "messageExpression": writer.message()}
    else:
        rule = {"rule": writer.condition()}
    rule |= dice.sparse(0.8, message=["<<the fixed message>>"]) | dice.sparse(0.1, reason=REASONS)
    if is_transition and writer.minor >= OPTIONAL_OLD_SELF_SINCE and dice.chance(0.3):
        return with_optional_old_self(dice, rule) if "oldSelf" in rule["rule"] else rule
    return rule


def piece(dice: Dice, minor: int) -> Piece:
    is_transition = dice.chance(0.25)
    scope = (Fields if dice.chance(0.85) else Lone)(dice, is_transition)
    writer = Writer(dice, minor, scope)
    rule, subject = random_rule(dice, writer, is_transition), scope.schema()
    if isinstance(scope, Fields) and dice.chance(0.15):
        rule["fieldPath"] = dice.choice([".other", f"['{next(iter(subject['properties']))}']"])
    holders = [DIRECT] * 6 + [IN_MAP, IN_KEYED_LIST] + ([] if is_transition else [IN_ATOMIC_LIST])
    holder = dice.choice(holders)

    def attempt() -> Attempt:
        earlier = scope.value(subject) if dice.chance(0.85 if is_transition else 0.15) else None
        value = {"held": holder.value(dice, scope.value(subject, earlier))}
        stored = None if earlier is None else {"held": holder.value(dice, earlier)}
        return Attempt(writer.used[0], value, stored)

    schema = object_of({"held": holder.schema(subject | {"x-kubernetes-validations": [rule]})})
    return Piece(schema, [attempt() for _ in range(ATTEMPTS_PER_RULE)])


def play(dice: Dice, stage: Stage, size: int) -> Iterator[Case]:
    pieces = [piece(dice, stage.minor) for _ in range(0, size, ATTEMPTS_PER_RULE)]
    return definitions.play(dice, stage, pieces)
