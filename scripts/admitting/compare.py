"""Holds Driftgate's answers against the server's, and reports where they part."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import Enum
from http import HTTPStatus

from oracle.api import Json
from refusing.cluster import LAST_APPLIED
from refusing.compare import Answer
from refusing.record import without_values

from .case import Case

LEAST_AGREEMENT = 97.0
TOO_MANY_FALSE_REFUSALS = 0.5
BOOKKEEPING = {"managedFields", "uid", "resourceVersion", "creationTimestamp", LAST_APPLIED}


class Outcome(Enum):
    AGREED = "agreed"
    FAILURE = "failures"
    FALSE_REFUSAL = "false refusals"
    MISS = "misses"
    OTHER_MESSAGE = "other messages"
    OTHER_WARNINGS = "other warnings"
    UNDECIDED = "undecided"


def outcome_of(case: Case, answer: Answer) -> Outcome:
    if answer.status not in (HTTPStatus.OK, HTTPStatus.UNPROCESSABLE_ENTITY):
        return Outcome.FAILURE
    if answer.refusals and not case.complaint:
        return Outcome.FALSE_REFUSAL
    codes = {warning["code"] for warning in answer.warnings}
    if "NotChecked" in codes:
        return Outcome.UNDECIDED
    if not case.complaint:
        is_same = all((code in codes) == due for code, due in case.expected_warnings().items())
        return Outcome.AGREED if is_same else Outcome.OTHER_WARNINGS
    if not answer.refusals:
        return Outcome.MISS
    ours = "\n".join(refusal["message"] for refusal in answer.refusals)
    is_carried = all(message in ours for message in case.own_messages())
    return Outcome.AGREED if is_carried else Outcome.OTHER_MESSAGE


def brief(value: Json) -> str:
    def trimmed(fields: Json) -> Json:
        return {key: inner for key, inner in fields.items() if key not in BOOKKEEPING}

    plain = json.loads(json.dumps(value), object_hook=trimmed)
    return json.dumps(plain, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Finding:
    case: Case
    answer: Answer

    def we_said(self) -> list[str]:
        refusals = [
            f"{one['reason']} {one.get('path') or ''}: {one['message']}"
            for one in self.answer.refusals
        ]
        warnings = [f"warning {one['code']}: {one.get('message')}" for one in self.answer.warnings]
        return (refusals or ["accepted"]) + warnings

    def heading(self) -> str:
        if self.case.own_messages() or self.case.family == "rules":
            return self.case.topic
        said = self.case.server_said()
        text = self.we_said()[0] if said == "accepted" else said
        return without_values(re.sub(r"\S*(\.\w|[0-9a-f]{8})\S*|'[^']*'", "_", text))[:110]

    def verdicts(self) -> list[str]:
        return [f"server: {self.case.server_said()}", *(f"ours: {one}" for one in self.we_said())]

    def describe(self) -> str:
        case, request = self.case, self.case.request
        lines = [f"{case.id} ({request['mode']}): {case.topic}"]
        for crd in request.get("crds", []):
            version = crd["spec"]["versions"][0]
            note = " (with the status subresource)" if "subresources" in version else ""
            lines.append(f"schema{note}: {brief(version['schema']['openAPIV3Schema'])}")
        lines += [f"context: {brief(one)}" for one in request.get("context", [])]
        lines += [f"{key}: {brief(request[key])}" for key in ("remote", "local") if key in request]
        return "\n".join(lines + self.verdicts())


class Tally:
    """Of one family."""

    def __init__(self) -> None:
        self.counts: Counter[Outcome] = Counter()
        self.groups: dict[Outcome, dict[str, list[Finding]]] = defaultdict(dict)

    def add(self, finding: Finding) -> Outcome:
        outcome = outcome_of(finding.case, finding.answer)
        self.counts[outcome] += 1
        if outcome != Outcome.AGREED:
            self.groups[outcome].setdefault(finding.heading(), []).append(finding)
        return outcome

    def percent(self, outcome: Outcome) -> float:
        """Of the decided cases. With none it is zero, so that an empty run fails."""
        decided = self.counts.total() - self.counts[Outcome.UNDECIDED]
        return 100 * self.counts[outcome] / max(decided, 1)

    def passes(self) -> bool:
        return (
            self.percent(Outcome.AGREED) >= LEAST_AGREEMENT
            and self.percent(Outcome.FALSE_REFUSAL) < TOO_MANY_FALSE_REFUSALS
        )

    def print_findings(self, family: str, most_groups: int) -> None:
        for outcome in filter(self.groups.__contains__, Outcome):
            groups = self.groups[outcome]
            print(f"\n== {family}, {outcome.value}: {self.counts[outcome]} in {len(groups)} groups")
            for heading in sorted(groups, key=lambda one: -len(groups[one]))[:most_groups]:
                smallest = min(groups[heading], key=lambda finding: finding.case.size())
                print(f"{len(groups[heading]):4}  {heading}")
                for line in [smallest.case.id, *smallest.verdicts()[:3]]:
                    print(f"      {line[:300]}")

    def summary(self) -> str:
        counts = ", ".join(f"{self.counts[one]} {one.value}" for one in list(Outcome)[1:])
        return f"{self.counts.total()} cases, {self.percent(Outcome.AGREED):.2f}% agree; {counts}"
