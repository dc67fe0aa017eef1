"""The family `schemas`: values that fit a random schema but for a mutation or two."""

from collections.abc import Iterator

from oracle.api import Json
from oracle.edits import REMOVE, Edit, Path, edited

from . import definitions
from .case import Case
from .definitions import Attempt, Piece
from .dice import Dice
from .shapes import Shape, Shaper
from .stage import Stage

ATTEMPTS_PER_SCHEMA = 4
OTHER_TYPES: list[Json] = ["1", "true", "", 1, 1.0, 1.5, True, [], ["a"], {}, {"a": "b"}]


def places(shape: Shape, value: Json, path: Path = ()) -> Iterator[tuple[Path, Shape, Json]]:
    yield path, shape, value
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if inner_shape := shape.properties.get(str(step), shape.each):
                yield from places(inner_shape, inner, (*path, step))


def mutation(dice: Dice, shape: Shape, value: Json) -> tuple[str, Json]:
    """Its name, and what takes the value's place."""
    choices = [("near", shape.near())] * 7
    choices += [("fit", shape.fit()), ("null", None), ("null", None), ("gone", REMOVE)]
    choices += [("retyped", dice.choice(OTHER_TYPES))]
    if isinstance(value, dict):
        choices += [("unknown", value | {"colour": dice.choice(["red", None])}), ("emptied", {})]
    if isinstance(value, list) and value and "items" in shape.schema:
        choices += [("duplicate", [*value, dice.choice(value)])] * 3
        choices += [("reversed", value[::-1]), ("longer", value + shape.fit()[:1])] * 2
    return dice.choice(choices)


def mutated(dice: Dice, shape: Shape, value: Json, count: int) -> tuple[list[str], Json]:
    topics = []
    for _ in range(count):
        if inner_places := list(places(shape, value))[1:]:
            path, inner_shape, inner = dice.choice(inner_places)
            name, replacement = mutation(dice, inner_shape, inner)
            schema = inner_shape.schema
            detail = schema.get("format") or schema.get("x-kubernetes-list-type")
            topics.append(f"{name} {detail or schema.get('type', 'untyped')}")
            value = edited(value, [Edit(path, replacement)])
    return topics, value


def attempt(dice: Dice, shape: Shape) -> Attempt:
    if dice.chance(0.6):
        topics, value = mutated(dice, shape, shape.fit(), dice.choice([0, 1, 1, 1, 1, 2]))
        return Attempt(", ".join(topics) or "fitting", value)
    flaws, earlier = mutated(dice, shape, shape.fit(), dice.choice([0, 1, 2, 2]))
    topics, value = mutated(dice, shape, earlier, dice.choice([0, 1, 1, 1, 2]))
    return Attempt(f"{', '.join(topics) or 'same'} after {len(flaws)} flaws", value, earlier)


def play(dice: Dice, stage: Stage, size: int) -> Iterator[Case]:
    shaper, pieces = Shaper(dice), []
    for _ in range(0, size, ATTEMPTS_PER_SCHEMA):
        shape = shaper.record(dice.choice([0, 1, 1, 2]))
        attempts = [attempt(dice, shape) for _ in range(ATTEMPTS_PER_SCHEMA)]
        pieces.append(Piece(shape.schema, attempts))
    return definitions.play(dice, stage, pieces)
