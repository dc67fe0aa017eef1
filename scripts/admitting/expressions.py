"""Grows well-typed CEL expressions from grammar.txt."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Protocol

from . import terms
from .dice import Dice

GENERIC_WEIGHTS = {"int": 4, "string": 4, "double": 1, "bool": 1}
LINE = re.compile(r"(\w+)(?: (\d+))? = (.*)")
HOLE = re.compile(r"([$@])([a-z_]+)|(?:(?<=\.)|(?<=\.\?))%([a-z_]+)")
# How often each type is the one whose value a message shows.
SHOWN = {"bool": 8, "int": 8, "text": 7, "string": 3, "double": 2, "uint": 1}


@dataclass(frozen=True)
class Production:
    template: str
    since: int
    weight: float
    source: str
    """The template before T and U were chosen."""


class Scope(Protocol):
    """What an expression can read."""

    def allows(self, template: str) -> bool: ...

    def read(self, cel_type: str) -> str | None:
        """An expression that reads a value of this type, if there is one."""

    def field(self, cel_type: str) -> str:
        """The name of a field of this type, as CEL spells it."""


@cache
def grammar() -> dict[str, list[Production]]:
    productions = defaultdict(list)
    total = sum(GENERIC_WEIGHTS.values())
    for line in Path(__file__).with_name("grammar.txt").read_text().splitlines():
        if not (parts := LINE.fullmatch(line)):
            continue
        for first, second in product(GENERIC_WEIGHTS, repeat=2):
            filled = re.sub(r"(?<![A-Za-z])T\b", first, re.sub(r"(?<![A-Za-z])U\b", second, line))
            result, template = filled.split(" = ", 1)
            share = 1 / total * (total if "T" in parts[1] else GENERIC_WEIGHTS[first])
            weight = share * GENERIC_WEIGHTS[second] / total
            production = Production(template, int(parts[2] or 0), weight, parts[3])
            productions[result.split()[0]].append(production)
    return productions


class Writer:
    def __init__(self, dice: Dice, minor: int, scope: Scope) -> None:
        self.dice, self.minor, self.scope = dice, minor, scope
        self.used: list[str] = []
        """The productions so far, outermost first."""

    def condition(self) -> str:
        return self.compound("bool", self.dice.choice([1, 1, 2, 2, 3]), {})

    def message(self) -> str:
        """A messageExpression that shows some value exactly."""
        cel_type = self.dice.choices(list(SHOWN), list(SHOWN.values()))[0]
        shown = self.compound(cel_type, self.dice.choice([1, 1, 2, 2, 3]), {})
        if cel_type not in ("text", "string"):
            shown = f"string({shown})"
        # Unlike +, this costs little even if the length of the value cannot be estimated.
        return f"'<<_>>'.replace('_', {shown})"

    def expression(self, cel_type: str, depth: int, variables: dict[str, str]) -> str:
        if depth > 0 and self.usable(cel_type, depth) and self.dice.chance(0.7):
            return self.compound(cel_type, depth, variables)
        names = [name for name in variables if variables[name] == cel_type]
        if names and self.dice.chance(0.7):
            return self.dice.choice(names)
        # A comprehension's condition is dull unless it reads the variable.
        if cel_type == "bool" and variables and self.dice.chance(0.8):
            name, other = list(variables.items())[-1]
            operator = self.dice.choice(["==", "!=", "<", ">="])
            return f"({name} {operator} {self.expression(other, 0, {})})"
        read = self.scope.read(cel_type) if self.dice.chance(0.65) else None
        return read or terms.literal(self.dice, cel_type) or self.compound(cel_type, 0, variables)

    def usable(self, cel_type: str, depth: int) -> list[Production]:
        return [
            one
            for one in grammar().get(cel_type, [])
            if one.since <= self.minor
            and self.scope.allows(one.template)
            and (depth > 0 or f"${cel_type}." not in one.template)
        ]

    def compound(self, cel_type: str, depth: int, outer_variables: dict[str, str]) -> str:
        usable = self.usable(cel_type, depth)
        production = self.dice.choices(usable, [one.weight for one in usable])[0]
        self.used.append(production.source)
        variables, fields = dict(outer_variables), dict[str, str]()

        def fill(hole: re.Match[str]) -> str:
            if hole[1] == "$":
                return self.expression(hole[2], depth - 1, variables)
            if hole[1] == "@":
                name = f"v{len(variables)}"
                variables[name] = hole[2]
                return name
            if hole[3] not in fields:
                fields[hole[3]] = self.scope.field(hole[3])
            return fields[hole[3]]

        return HOLE.sub(fill, production.template)
