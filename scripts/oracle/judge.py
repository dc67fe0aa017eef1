"""Holds a response against a case. tests/recorded does the same, and has the format."""

import copy
import json
from collections.abc import Iterator

from .api import Json


def steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def places(value: Json, path: list[str]) -> Iterator[tuple[Json, str | int]]:
    """Each container and key that the path leads to."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else []
    )
    for key in [key for key in keys if path[0] in ("*", str(key))]:
        yield from places(value[key], path[1:]) if path[1:] else [(value, key)]


def comparable(response: Json, ignored: list[str]) -> Json:
    response = copy.deepcopy(response)
    for pointer in [*ignored, "/merged/metadata/managedFields/*/time"]:
        for container, key in list(places(response, steps(pointer))):
            del container[key]
    for metadata, key in places(response, ["merged", "metadata", "managedFields"]):
        metadata[key] = {
            f"{e['manager']} {e['operation']} {e['apiVersion']}": e for e in metadata[key]
        }
    return response


def difference(real: Json, ours: Json, at: str) -> str | None:
    if isinstance(real, dict) and isinstance(ours, dict):
        pairs = [
            (key, real.get(key, "(absent)"), ours.get(key, "(absent)"))
            for key in sorted({*real, *ours})
        ]
    elif isinstance(real, list) and isinstance(ours, list) and len(real) == len(ours):
        pairs = list(zip(map(str, range(len(real))), real, ours, strict=True))
    else:
        return (
            None
            if real == ours
            else f"{at}: real {json.dumps(real)[:200]}, ours {json.dumps(ours)[:200]}"
        )
    return next(filter(None, (difference(a, b, f"{at}/{key}") for key, a, b in pairs)), None)


def fault(expect: Json, status: int, response: Json) -> str | None:
    if status != expect["status"]:
        return f"status {status}: {response.get('detail')}"
    ignored = expect.get("ignore", [])
    response = comparable(response, ignored)
    for pointer, real in expect.get("equals", {}).items():
        if pointer == "/merged":
            real = comparable({"merged": real}, ignored)["merged"]
        ours = next((container[key] for container, key in places(response, steps(pointer))), None)
        if found := difference(real, ours, pointer):
            return found
    for pointer, real in expect.get("sets", {}).items():
        ours = {container[key] for container, key in places(response, steps(pointer))}
        if ours != set(real):
            return f"{pointer}: real {real}, ours {sorted(ours)}"
    return None
