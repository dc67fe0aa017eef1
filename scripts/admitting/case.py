"""A request with all that the API server said to it."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from oracle.api import Json

# Generators put these marks around every message of a rule or policy. A rule that fails to
# evaluate is only named by its message.
OWN_MESSAGE = re.compile(r"(?<!evaluating rule: )(?<!for rule: )<<.*?>>(?!>)")


@dataclass(frozen=True)
class Case:
    id: str
    family: str
    topic: str
    """What the generator varied, in a few words."""
    request: Json
    complaint: str
    """Empty if the server accepted it."""
    policy_warnings: list[str]
    pod_complaint: str
    """What the server says against a Pod made from the workload's template."""

    def own_messages(self) -> list[str]:
        # Driftgate does not evaluate a messageExpression on a Secret, as it could show a value.
        is_secret = self.request["local"]["kind"] == "Secret"
        return [] if is_secret else OWN_MESSAGE.findall(self.complaint)

    def expected_warnings(self) -> dict[str, bool]:
        """Whether each code is due, if the object is accepted."""
        return {
            "PolicyWarning": bool(self.policy_warnings),
            "PodsRefused": bool(self.pod_complaint),
        }

    def size(self) -> int:
        return len(json.dumps(self.request))

    def server_said(self) -> str:
        if self.complaint:
            return self.complaint.split(" is invalid: ", 1)[-1].replace("\n", " ")
        pods = [f"but not its Pod: {self.pod_complaint}"] if self.pod_complaint else []
        return "; ".join(["accepted", *self.policy_warnings, *pods])


def read(file: Path) -> Iterator[Case]:
    with gzip.open(file, "rt") as lines:
        yield from (Case(**json.loads(line)) for line in lines)
