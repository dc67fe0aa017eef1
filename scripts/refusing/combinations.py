"""The edits in combinations/, for rules that need several fields, or one rare value, to show.

A document there is a seed with `edits`. Each edit maps dotted paths to values, and null removes a
field. The paths start at `editsAt`, or in a document with podSpec at the Pod or its template.
"""

from collections.abc import Iterator
from pathlib import Path as File

from oracle.api import Json
from oracle.edits import REMOVE, Edit, Path

from . import catalogue
from .catalogue import Seed
from .shapes import Field, Shapes
from .sweep import NAME, WAYS, Trial

FOLDER = File(__file__).with_name("combinations")


def load(shapes: Shapes, minor: int) -> list[Seed]:
    return catalogue.load(shapes, minor, FOLDER)


def as_edit(manifest: Json, path: Path, value: Json) -> Edit:
    """Stops at a path that leads nowhere, which would otherwise test nothing."""
    holder = manifest
    for depth, step in enumerate(path[:-1]):
        if isinstance(holder, dict) and step not in holder:
            raise SystemExit(f"the seed has nothing at {path[: depth + 1]}")
        holder = holder[step]
    return Edit(path, REMOVE if value is None else value)


def trials(seeds: list[Seed]) -> Iterator[Trial]:
    for seed in seeds:
        for values in seed.edits:
            change = [
                as_edit(seed.manifest, steps(f"{seed.edits_at}.{dotted}"), value)
                for dotted, value in values.items()
            ]
            field = Field(seed.kind.name, str(change[0].path[-1]))
            is_renamed = any(edit.path == NAME for edit in change)
            for way in WAYS:
                if not (way.is_update and is_renamed):
                    yield Trial(seed, field, "combination", change, way)


def steps(dotted: str) -> Path:
    return tuple(int(step) if step.isdigit() else step for step in dotted.split(".") if step)
