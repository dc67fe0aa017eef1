"""Picks the verdicts that tests/cases keeps: one for each rule, and accepted edits beside them."""

import gzip
import json
from pathlib import Path

from oracle.api import Json

from .record import Record

MOST_BYTES = 400_000


def size_of(record: Record) -> int:
    return len(json.dumps(record.request))


def as_case(record: Record) -> Json:
    """The server's words are left out: the case says only whether it refused."""
    refused: Json = {"matches": {"/refusals/*/reason": "."}}
    verdict = refused if record.complaint else {"equals": {"/refusals": []}}
    return {
        "id": f"refusals/{record.id}",
        "route": "/v1/merge",
        "request": record.request,
        "expect": {"status": 200} | verdict,
    }


def packed(records: list[Record]) -> bytes:
    # Edits of one seed compress well side by side.
    ordered = sorted(records, key=lambda record: ("remote" in record.request, record.id))
    return compressed([as_case(record) for record in ordered])


def compressed(cases: list[Json]) -> bytes:
    lines = (json.dumps(case, separators=(",", ":")) + "\n" for case in cases)
    return gzip.compress("".join(lines).encode(), mtime=0)


class Sample:
    def __init__(self) -> None:
        self.refused: dict[str, Record] = {}
        self.accepted: dict[str, Record] = {}
        self.ruled_fields: set[str] = set()

    def offer(self, record: Record) -> None:
        if record.complaint:
            kept, key = self.refused, record.rule()
            if record.breaks_a_rule():
                self.ruled_fields.add(record.field)
        else:
            kept, key = self.accepted, f"{record.field} {'remote' in record.request}"
        if key not in kept or size_of(record) < size_of(kept[key]):
            kept[key] = record

    def write(self, file: Path) -> None:
        near_misses = [one for one in self.accepted.values() if one.field in self.ruled_fields]
        records = sorted([*self.refused.values(), *near_misses], key=size_of)
        offered = len(records)
        while len(content := packed(records)) > MOST_BYTES:
            records = records[: len(records) * 49 // 50]
        file.write_bytes(content)
        print(
            f"Wrote {len(records)} of {offered} distinct cases to {file}, in {len(content)} bytes"
        )
