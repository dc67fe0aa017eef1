"""Chooses the edits: every field in turn, each time with an edit that it has not yet had."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

from oracle.api import Json
from oracle.edits import Path, edited

from .catalogue import Seed
from .operators import OPERATORS, Change, Operator, Spot, Supplies
from .shapes import Field, Place, Shapes

METADATA = ("metadata",)
NAME = (*METADATA, "name")
# Each kind has its own rule for names, but what the other operators do to one is the same in all.
NAME_OPERATORS = [one for one in OPERATORS if one.name in ("characters", "length", "odd")]
PAIR_CHANCE = 0.12
ABSENT_CHANCE = 0.25
# A field is taken to be spent after so many draws in a row that gave nothing new.
PATIENCE = 60


@dataclass(frozen=True)
class Way:
    mode: str
    is_update: bool


# Only kubectl can make a client-side update, and it is slow.
WAYS = {
    Way("client-side", is_update=False): 42,
    Way("server-side", is_update=False): 28,
    Way("server-side", is_update=True): 27,
    Way("client-side", is_update=True): 3,
}


@dataclass(frozen=True)
class Site:
    seed: Seed
    place: Place


@dataclass(frozen=True)
class Trial:
    seed: Seed
    field: Field
    operator: str
    change: Change
    way: Way

    def manifest(self) -> Json:
        return edited(self.seed.manifest, self.change)


def group_of(site: Site) -> tuple[str, ...]:
    """Sites that share a group share its turns, so a field gets no more for being common."""
    place = site.place
    if place.path == NAME:
        return (site.seed.kind.type, "name")
    if place.path == METADATA:
        return METADATA
    if place.field.owner.endswith(".ObjectMeta"):
        return (str(place.field), "top" if place.path[0] == "metadata" else "nested")
    if place.field.owner.endswith(".JSONSchemaProps") and place.holder:
        holder = place.holder.name
        return (str(place.field), holder if holder in ("openAPIV3Schema", "allOf") else "nested")
    # A type that several fields share may have different rules under each.
    return (str(place.field), str(place.holder))


class Sweep:
    def __init__(self, shapes: Shapes, seeds: list[Seed], random: Random) -> None:
        self.shapes, self.random = shapes, random
        self.sites = [
            Site(seed, place) for seed in seeds for place in shapes.places(seed.manifest, seed.kind)
        ]
        donated: dict[Field, dict[str, Json]] = defaultdict(dict)
        self.siblings: dict[tuple[Seed, Path], list[Site]] = defaultdict(list)
        for site in self.sites:
            place = site.place
            self.siblings[site.seed, place.path[:-1]].append(site)
            if place.present and place.type == shapes.fields(place.field.owner)[place.field.name]:
                donated[place.field][repr(place.value)] = place.value
        distinct = {field: list(found.values()) for field, found in donated.items()}
        self.supplies = Supplies(shapes, random, distinct)

    def unreached(self) -> list[str]:
        """The fields that no seed or donor has."""
        everything = self.shapes.all_fields(self.shapes.schemas.kinds)
        routed = {"meta.v1.ObjectMeta.namespace"}
        return sorted(set(map(str, everything - set(self.supplies.donated))) - routed)

    def trials(self, count: int, is_wanted: Callable[[Site], bool]) -> list[Trial]:
        groups: dict[tuple[str, ...], list[Site]] = defaultdict(list)
        for site in self.sites:
            if is_wanted(site) and not site.seed.is_donor:
                groups[group_of(site)].append(site)
        turns = [self.trials_of(sites) for sites in groups.values()]
        self.random.shuffle(turns)
        return list(islice(in_turn(turns), count))

    def trials_of(self, sites: list[Site]) -> Iterator[Trial]:
        present = [site for site in sites if site.place.present]
        operators = NAME_OPERATORS if sites[0].place.path == NAME else OPERATORS
        weights = {operator: operator.weight for operator in operators}
        tried: set[str] = set()
        failures = 0
        while failures < PATIENCE:
            anywhere = not present or self.random.random() < ABSENT_CHANCE
            site = self.random.choice(sites if anywhere else present)
            operator = self.random.choices(operators, list(weights.values()))[0]
            way = self.way_for(site)
            setting = f"{site.seed.name} {site.place.path} {way.is_update}"
            fresh = {
                mark: change
                for change in self.changes(site, operator)
                if (mark := mark_of(change, setting if operator.is_local else "")) not in tried
            }
            if not fresh:
                failures += 1
                continue
            failures, mark = 0, self.random.choice(list(fresh))
            tried.add(mark)
            if operator.is_local:
                # It hardly runs out, and would crowd out those with many values to try.
                weights[operator] = max(weights[operator] / 2, operator.weight / 8)
            yield self.paired(Trial(site.seed, site.place.field, operator.name, fresh[mark], way))

    def changes(self, site: Site, operator: Operator) -> list[Change]:
        if operator.needs_value and not site.place.present:
            return []
        parent = site.seed.manifest
        for step in site.place.path[:-1]:
            parent = parent[step]
        return operator.changes(Spot(site.place, parent, self.supplies))

    def way_for(self, site: Site) -> Way:
        way = self.random.choices(list(WAYS), list(WAYS.values()))[0]
        # Under another name it is another object.
        return Way(way.mode, is_update=False) if site.place.path in (NAME, METADATA) else way

    def paired(self, trial: Trial) -> Trial:
        """Now and then edits a sibling too, to reach the rules across fields."""
        path = trial.change[0].path
        if self.random.random() > PAIR_CHANCE or path[0] == "metadata" or len(path) == 1:
            return trial
        site = self.random.choice(self.siblings[trial.seed, path[:-1]] or [None])
        operator = self.random.choice([operator for operator in OPERATORS if operator.is_local])
        if not site or site.place.path == path or not (changes := self.changes(site, operator)):
            return trial
        change = trial.change + self.random.choice(changes)
        return Trial(
            trial.seed, trial.field, f"{trial.operator}+{operator.name}", change, trial.way
        )


def mark_of(change: Change, setting: str) -> str:
    return f"{setting} {change[-1].path[-1]} {change[-1].value!r}"


def in_turn(sources: list[Iterator[Trial]]) -> Iterator[Trial]:
    while sources:
        unspent = []
        for source in sources:
            if trial := next(source, None):
                unspent.append(source)
                yield trial
        sources = unspent
