"""A request with the API server's verdict on it, and the files that hold them."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

from oracle.api import Json

# Complaints that another cluster would not make of the same object.
CLUSTER_STATE = {
    "a missing class": r"no PriorityClass with name|RuntimeClass \S.* not found",
    "a class's settings": r"must not be provided in pod spec|Overhead doesn't match"
    r"|only dynamically provisioned pvc|already marked as default",
    "a missing namespace": r'namespaces ".*" not found',
    "an address or port that is not free": r"failed to allocate|already allocated",
    "the range of node ports": r"Invalid value: (\d{1,4}|[1-5]\d{4}|6[0-4]\d{3}|6553[0-5]): provided port is not in the valid range",
    "the cluster's IP families": r"not configured (on|for) this cluster|cluster is not configured for dual-stack",
    "another object or writer": r"already exists|the object has been modified",
}
CAUSE = re.compile(
    r"(?:^|: \[?|, |\* )(\w(?:\[[^]]*]|[^\s\[])*|\[]): "
    r"(Invalid value|Required value|Unsupported value|Duplicate value|Forbidden|Not found|Too long|Too many|Internal error)"
)
POD_PREFIX = re.compile(r"^(spec\.jobTemplate\.)?(spec\.)?template\.")


@dataclass(frozen=True)
class Record:
    name: str
    kind: str
    field: str
    edits: list[Json]
    """Each has a path, and a value unless it removes one."""
    request: Json
    complaint: str
    """Empty if the server accepted it."""

    @cached_property
    def id(self) -> str:
        digest = hashlib.sha256(json.dumps([self.edits, self.request["mode"]]).encode())
        return f"{self.name}-{digest.hexdigest()[:6]}"

    def cluster_state(self) -> str | None:
        """What about the cluster, if anything, the verdict turned on."""
        matching = (name for name, said in CLUSTER_STATE.items() if re.search(said, self.complaint))
        return next(matching, None)

    def blamed_paths(self) -> list[str]:
        return [cause[1] for cause in CAUSE.finditer(self.complaint)]

    def breaks_a_rule(self) -> bool:
        """Whether the edited field, taken alone, was read and then found invalid."""
        is_alone = "+" not in self.name
        return is_alone and bool(self.blamed_paths()) and "updates" not in self.complaint

    def rule(self) -> str:
        """The server's first complaint, without what differs between objects that earn it."""
        causes = list(CAUSE.finditer(self.complaint))
        if not causes:
            text = re.sub(r"^.*(cannot be handled as a \w+|Kind=\w+\)?): ", "", self.complaint)
            return without_values(re.sub(r"(^|(?<= ))\S*\.\S+", "_", text))[:110]
        first = causes[0]
        end = causes[1].start() if causes[1:] else None
        path = re.sub(r"\[[^]]*]", "[]", POD_PREFIX.sub("", first[1]))
        path = re.sub(r"^.*openAPIV3Schema(\.properties\[]|\.items)*", "schema", path)
        return f"{path}: {without_values(self.complaint[first.start(2) : end])[:130]}"

    def describe_edits(self) -> str:
        described = []
        for edit in self.edits:
            path = ".".join(str(step)[:40] for step in edit["path"])
            value = json.dumps(edit["value"], ensure_ascii=False) if "value" in edit else "(gone)"
            cut = value if len(value) <= 140 else f"{value[:120]}… ({len(value)} characters)"
            described.append(f"{path} = {cut}")
        return "; ".join(described)


def without_values(text: str) -> str:
    text = re.sub(r'"(\\.|[^"\\])*"', "_", text.split("\n")[0])
    text = re.sub(r"[\w.&*]*\{.*}|\[[^ ]*]|-?\b\d+(\.\d+)?\b", "_", text)
    return text.rstrip("] ")


class Identified(Protocol):
    @property
    def id(self) -> str: ...


AnyRecord = TypeVar("AnyRecord", bound=Identified)


def written(records: Iterable[AnyRecord], file: Path) -> Iterator[AnyRecord]:
    """Passes the records on, and writes each as it goes by."""
    with gzip.open(file, "wt", compresslevel=3) as output:
        for record in records:
            output.write(json.dumps(vars(record) | {"id": record.id}) + "\n")
            yield record


def read(file: Path, text: str) -> Iterator[Record]:
    """The records whose id, field or complaint holds the text."""
    with gzip.open(file, "rt") as lines:
        for line in lines:
            fields = json.loads(line)
            if any(
                text in part for part in (fields.pop("id"), fields["field"], fields["complaint"])
            ):
                yield Record(**fields)
