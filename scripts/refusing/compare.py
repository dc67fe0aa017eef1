"""Holds Driftgate's answers against the server's verdicts, and reports where they part."""

import http.client
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import Enum
from http import HTTPStatus
from urllib.parse import urlsplit

from oracle.api import Json

from .record import Record


class Outcome(Enum):
    ACCEPTED = "accepted by both"
    REFUSED = "refused by both"
    ELSEWHERE = "refused by both, but at another path"
    MISS = "misses"
    FALSE_REFUSAL = "false refusals"
    FAILURE = "answers that are neither 200 nor 422"


DISAGREEMENTS = (Outcome.FAILURE, Outcome.FALSE_REFUSAL, Outcome.MISS)


@dataclass(frozen=True)
class Answer:
    status: int
    refusals: list[Json]
    """An error stands here as one refusal with no path."""
    warnings: list[Json]


class Driftgate:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)

    def merge(self, request: Json) -> Answer:
        try:
            response = self.send(request)
        except ConnectionError:
            # The service closes a connection that has been idle.
            self.connection.close()
            response = self.send(request)
        body = json.loads(response.read())
        if response.status == HTTPStatus.OK:
            return Answer(response.status, body.get("refusals", []), body.get("warnings", []))
        return Answer(response.status, [{"reason": body["code"], "message": body["detail"]}], [])

    def send(self, request: Json) -> http.client.HTTPResponse:
        headers = {"Content-Type": "application/json"}
        self.connection.request("POST", "/v1/merge", json.dumps(request).encode(), headers)
        return self.connection.getresponse()


def words_of(path: str) -> list[str]:
    return re.findall(r"[A-Za-z$][\w$-]*", path)


def names_the_place(record: Record, answer: Answer) -> bool:
    """Whether one of our paths has the edited field, or the last of a path that the server gave."""
    ours = {word for refusal in answer.refusals for word in words_of(refusal.get("path") or "")}
    edited = [str(edit["path"][-1]) for edit in record.edits]
    paths = [record.field, *edited, *record.blamed_paths()]
    return any(word in ours for path in paths for word in words_of(path)[-1:])


def outcome_of(record: Record, answer: Answer) -> Outcome:
    if answer.status not in (HTTPStatus.OK, HTTPStatus.UNPROCESSABLE_ENTITY):
        return Outcome.FAILURE
    if not record.complaint:
        return Outcome.FALSE_REFUSAL if answer.refusals else Outcome.ACCEPTED
    if not answer.refusals:
        return Outcome.MISS
    is_placed = answer.status != HTTPStatus.OK or names_the_place(record, answer)
    return Outcome.REFUSED if is_placed else Outcome.ELSEWHERE


@dataclass(frozen=True)
class Finding:
    record: Record
    answer: Answer

    def heading(self) -> str:
        if self.record.complaint:
            return self.record.rule()
        return f"{self.record.field}: {self.answer.refusals[0]['reason']}"

    def example(self) -> str:
        record = self.record
        lines = [f"{record.id} ({record.request['mode']}): {record.describe_edits()}"]
        if record.complaint:
            said = record.complaint.split(" is invalid: ", 1)[-1].replace("\n", " ")
            lines.append("server: " + re.sub(r"(\S{60})\S+", r"\1…", said)[:300])
        for refusal in self.answer.refusals[:2]:
            lines.append(f"ours: {refusal.get('path', '')}: {refusal['message'][:200]}")
        return "\n".join(f"      {line}" for line in lines)


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[Outcome] = Counter()
        self.findings: dict[Outcome, list[Finding]] = defaultdict(list)

    def add(self, record: Record, answer: Answer) -> Outcome:
        outcome = outcome_of(record, answer)
        self.counts[outcome] += 1
        if outcome not in (Outcome.ACCEPTED, Outcome.REFUSED):
            self.findings[outcome].append(Finding(record, answer))
        return outcome

    def agreement(self) -> float:
        """In percent. With nothing compared it is zero, so that an empty run fails."""
        agreed = self.counts.total() - sum(self.counts[outcome] for outcome in DISAGREEMENTS)
        return 100 * agreed / max(self.counts.total(), 1)

    def print_findings(self, most_groups: int) -> None:
        for outcome in (*DISAGREEMENTS, Outcome.ELSEWHERE):
            groups: dict[str, list[Finding]] = defaultdict(list)
            for finding in self.findings[outcome]:
                groups[finding.heading()].append(finding)
            if groups:
                print(f"\n== {outcome.value}: {self.counts[outcome]}, in {len(groups)} groups")
            largest = sorted(groups.items(), key=lambda group: -len(group[1]))[:most_groups]
            for heading, findings in largest:
                kinds = sorted({finding.record.kind for finding in findings})
                named = ",".join(kinds) if len(kinds) <= 3 else f"{len(kinds)} kinds"
                shortest = min(findings, key=lambda one: len(one.record.describe_edits()))
                print(f"{len(findings):4}  {named}  {heading}\n{shortest.example()}")

    def print_summary(self) -> None:
        wrong = Counter(
            finding.record.kind for outcome in DISAGREEMENTS for finding in self.findings[outcome]
        )
        if wrong:
            print(f"Disagreements by kind: {dict(wrong.most_common())}")
        print(", ".join(f"{outcome.value}: {self.counts[outcome]}" for outcome in Outcome))
        print(f"{self.agreement():.2f}% of {self.counts.total()} verdicts agree")
