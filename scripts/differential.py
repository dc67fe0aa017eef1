#!/usr/bin/env python3
"""Holds Driftgate against a real API server and kubectl, on generated objects of every kind.

    scripts/kube scripts/differential.py --seed 1 --rounds 3

A round plays one scenario for each kind. A mismatch is shrunk, and written as a case that the
tests replay once it is moved into tests/cases. Exits 1 if there is one.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from benchmark.programs import ROOT, Server, serve
from generate_schema import TABLE, Kind, Schemas
from oracle.api import ApiServer, Json
from oracle.edits import Edit, Editor, edited
from oracle.judge import fault
from oracle.play import Applier, Scenario, is_valid, play, seed_of
from oracle.seeds import WIDGET_CRD

CLIENT, KUBECTL, PIPELINE = (
    Applier("client-side"),
    Applier("server-side"),
    Applier("server-side", "pipeline"),
)
APPLIERS = [(CLIENT, CLIENT)] * 4 + [
    (KUBECTL, KUBECTL),
    (PIPELINE, PIPELINE),
    (CLIENT, KUBECTL),
    (CLIENT, PIPELINE),
    (KUBECTL, CLIENT),
]
EDIT_LISTS = ("upgrade", "by_hand", "growth")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--rounds", type=int, default=1)
    add("--kind", action="append", help="only this kind; may repeat")
    add("--binary", type=Path, default=ROOT / "target/debug/driftgate")
    add("--mismatches", type=Path, default=ROOT / "target/mismatches.jsonl", metavar="FILE")
    add("--record", type=Path, metavar="FILE", help="write every case that agrees here")
    add("--no-shrink", action="store_true")
    return parser.parse_args()


def prepare(server: ApiServer) -> tuple[Schemas, list[Kind]]:
    """The kinds of the committed table and one custom kind, each with a namespace of its own."""
    server.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", WIDGET_CRD)
    while "apis/example.com/v1" not in server.get("/openapi/v3")["paths"]:
        time.sleep(0.2)
    schemas = Schemas(server)
    listed = {
        tuple(line.split()[1:3])
        for line in TABLE.read_text().splitlines()
        if line.startswith("kind ")
    }
    kinds = [
        kind
        for kind in schemas.kinds
        if (kind.api_version, kind.name) in listed | {("example.com/v1", "Widget")}
    ]
    for kind in kinds:
        server.call("POST", "/api/v1/namespaces", {"metadata": {"name": kind.name.lower()}})
        if not is_valid(server, kind, seed_of(kind)):
            raise SystemExit(f"the server refuses the seed of {kind.name}")
    return schemas, kinds


def invent(server: ApiServer, schemas: Schemas, kind: Kind, random: Random) -> Scenario:
    editor = Editor(schemas.types, random)

    def valid_edits(start: Json, tries: int) -> list[Edit]:
        edits: list[Edit] = []
        for _ in range(tries):
            edit = editor.edit(edited(start, edits), schemas.types[kind.type])
            if is_valid(server, kind, edited(start, [*edits, edit])):
                edits.append(edit)
        return edits

    growth = valid_edits(seed_of(kind), random.randint(5, 30))
    grown = edited(seed_of(kind), growth)
    by_hand, upgrade = (
        valid_edits(grown, random.randint(0, 5)),
        valid_edits(grown, random.randint(2, 8)),
    )
    return Scenario(
        kind, *random.choice(APPLIERS), random.random() < 0.25, growth, by_hand, upgrade
    )


def judge(driftgate: Server, case: Json) -> str | None:
    status, answer = driftgate.call(case["route"], json.dumps(case["request"]).encode())
    return fault(case["expect"], status, json.loads(answer))


def smaller(scenario: Scenario) -> Iterator[Scenario]:
    """The scenario with halves, then quarters and so on of each list of edits left out."""
    for name in EDIT_LISTS:
        edits = getattr(scenario, name)
        length = len(edits)
        while length:
            for start in range(0, len(edits), length):
                yield replace(scenario, **{name: edits[:start] + edits[start + length :]})
            length //= 2


def shrink(
    server: ApiServer, driftgate: Server, scenario: Scenario, case: Json
) -> tuple[Scenario, Json]:
    while candidates := list(smaller(scenario)):
        failing = [
            (candidate, again)
            for candidate, cases in zip(candidates, play(server, candidates), strict=True)
            for again in cases
            if again["id"] == case["id"] and judge(driftgate, again)
        ]
        if not failing:
            break
        scenario, case = min(
            failing, key=lambda found: sum(len(getattr(found[0], name)) for name in EDIT_LISTS)
        )
    return scenario, case


def main() -> int:
    options, server = arguments(), ApiServer()
    schemas, kinds = prepare(server)
    kinds = [kind for kind in kinds if not options.kind or kind.name in options.kind]
    agreed: list[Json] = []
    mismatches: list[Json] = []
    with serve(
        lambda address: [options.binary, "--listen", address, "--database-url=sqlite::memory:"]
    ) as driftgate:
        for number in range(options.rounds):
            scenarios = [
                invent(server, schemas, kind, Random(f"{options.seed} {number} {kind.type}"))
                for kind in kinds
            ]
            for scenario, cases in zip(scenarios, play(server, scenarios), strict=True):
                failed = [case for case in cases if judge(driftgate, case)]
                agreed += [case for case in cases if case not in failed]
                mismatches += failed[1:]
                if failed:
                    small, case = (
                        (scenario, failed[0])
                        if options.no_shrink
                        else shrink(server, driftgate, scenario, failed[0])
                    )
                    mismatches.append(case)
                    print(f"{case['id']}: {judge(driftgate, case)}", flush=True)
                    for name in () if options.no_shrink else EDIT_LISTS:
                        print(
                            f"    {name}: {[(edit.path, edit.value) for edit in getattr(small, name)]}"
                        )
    for path, cases in ((options.mismatches, mismatches), (options.record, agreed)):
        if path:
            path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    counts = Counter(case["id"].split("/")[0] for case in agreed)
    print(
        f"{len(agreed)} of {len(agreed) + len(mismatches)} cases agree, on {len(kinds)} kinds: {dict(counts)}"
    )
    return 1 if mismatches or not agreed else 0


if __name__ == "__main__":
    sys.exit(main())
