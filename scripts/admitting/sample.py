"""Picks the cases that tests/cases keeps: the smallest for each topic and verdict."""

import re
from collections import defaultdict
from pathlib import Path

from oracle.api import Json
from refusing.sample import compressed

from .case import Case

MOST_PER_FAMILY = 400


def expectation(case: Case) -> Json:
    """Of the server's words, only a rule's or policy's own message is kept."""
    if case.complaint:
        message = next(iter(case.own_messages()), "")
        # re.escape also escapes spaces and the like, which not every dialect allows.
        pattern = re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", message)
        return {"matches": {"/refusals/*/message": pattern or "."}}
    warnings = case.expected_warnings()
    expected: Json = {"equals": {"/refusals": []}}
    if due := [code for code in warnings if warnings[code]]:
        expected["includes"] = {"/warnings/*/code": due}
    # In quotes, since one code can be the end of another.
    undue = ["NotChecked", *(code for code in warnings if not warnings[code])]
    return expected | {"lacks": [f'"{code}"' for code in undue]}


def as_case(case: Case) -> Json:
    return {
        "id": f"admission/{case.id}",
        "route": "/v1/merge",
        "request": case.request,
        "expect": {"status": 200} | expectation(case),
    }


def write(cases: list[Case], file: Path) -> None:
    families: dict[str, dict[tuple[str, bool, bool], Case]] = defaultdict(dict)
    for case in sorted(cases, key=Case.size):
        is_warned = any(case.expected_warnings().values())
        families[case.family].setdefault((case.topic, bool(case.complaint), is_warned), case)
    kept = [case for one in families.values() for case in list(one.values())[:MOST_PER_FAMILY]]
    size = file.write_bytes(compressed([as_case(case) for case in kept]))
    print(f"Wrote {len(kept)} cases to {file}, in {size} bytes")
