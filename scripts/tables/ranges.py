"""Keeps the tables of several versions in one text, in which a line says where it holds."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

HEADER = "# Written by scripts/generate_schema.py; docs/kubernetes-versions.md has the format."
BOUND = re.compile(r" (since|until)=1\.(\d+)")


@dataclass(frozen=True, order=True)
class Line:
    """Sorts kinds first, and each type's fields after it."""

    type: str
    field: str
    text: str


def minor_of(release: str) -> int:
    return int(release.split(".")[1])


def placed(texts: list[str]) -> Iterator[Line]:
    current_type = ""
    for text in texts:
        first, name = text.split(" ")[:2]
        if first == "type":
            current_type = name
        yield Line(current_type, name if first == "" else "", text)


def read(lines: list[str], minors: list[int]) -> dict[Line, set[int]]:
    """The minor versions in which each line holds."""
    holds: dict[Line, set[int]] = defaultdict(set)
    for line in placed(lines):
        bounds = {name: int(minor) for name, minor in BOUND.findall(line.text)}
        bare = Line(line.type, line.field, BOUND.sub("", line.text))
        holds[bare] |= {m for m in minors if bounds.get("since", m) <= m <= bounds.get("until", m)}
    return holds


def runs(minors: set[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each unbroken run."""
    firsts = sorted(minor for minor in minors if minor - 1 not in minors)
    lasts = sorted(minor for minor in minors if minor + 1 not in minors)
    return zip(firsts, lasts, strict=True)


def written(holds: dict[Line, set[int]], minors: list[int]) -> Iterator[str]:
    for line in sorted(holds):
        # A default is JSON, and so stays last.
        start, marker, default = line.text.partition(" absent=")
        for first, last in runs(holds[line]):
            since = f" since=1.{first}" if first > min(minors) else ""
            until = f" until=1.{last}" if last < max(minors) else ""
            yield f"{start}{since}{until}{marker}{default}"


def with_release(table: str, release: str, lines: list[str]) -> str:
    """The table, with these lines in place of what it said of this release's minor version."""
    old = table.splitlines()
    named = [line.split()[1] for line in old if line.startswith("release ")]
    releases = {minor_of(name): name for name in named}
    holds = read([line for line in old if not line.startswith(("#", "release "))], list(releases))
    minor = minor_of(release)
    releases[minor] = release
    for minors in holds.values():
        minors.discard(minor)
    for line in placed(lines):
        holds[line].add(minor)
    head = [HEADER, *(f"release {releases[minor]}" for minor in sorted(releases))]
    return "\n".join([*head, *written(holds, list(releases))]) + "\n"
