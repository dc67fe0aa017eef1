"""Says what has to hold, now or soon."""

import difflib
import json
import time
from collections.abc import Callable
from typing import TypeVar

from deployers.tools import SETTLE_SECONDS, CheckError
from oracle.api import Json

T = TypeVar("T")


def expect(holds: object, complaint: str, *details: str) -> None:
    if not holds:
        raise CheckError(complaint, *details)


def expect_equal(what: str, found: Json, wanted: Json) -> None:
    if found != wanted:
        difference = difflib.unified_diff(lines(wanted), lines(found), "wanted", "found", n=8)
        raise CheckError(f"{what}:", *map(str.rstrip, difference))


def lines(value: Json) -> list[str]:
    return json.dumps(value, indent=2, sort_keys=True, default=sorted).splitlines()


def wait_for(what: str, probe: Callable[[], T | None]) -> T:
    """The probe's first answer that is true."""
    deadline = time.monotonic() + SETTLE_SECONDS
    while not (found := probe()):
        expect(time.monotonic() < deadline, f"waited {SETTLE_SECONDS} s for {what}")
        time.sleep(0.1)
    return found
