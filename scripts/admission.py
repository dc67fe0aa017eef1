#!/usr/bin/env python3
"""Holds Driftgate against a real API server on generated CRDs, CEL rules and admission settings.

    scripts/kube scripts/admission.py
    scripts/kube scripts/admission.py --family rules --cases 3000 --record rules.jsonl.gz --no-compare
    scripts/admission.py --replay rules.jsonl.gz
    scripts/admission.py --replay rules.jsonl.gz --show ID

Compares the verdict, a rule's or policy's own message, and the warnings PolicyWarning and
PodsRefused. Cases with the warning NotChecked are counted apart. Exits 1 if in any family under
97% of the others agree, or 0.5% or more are false refusals.
"""

import argparse
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from pathlib import Path

from admitting import limit_ranges, pod_security, policies, rules, sample, schemas
from admitting.case import Case, read
from admitting.compare import Finding, Outcome, Tally
from admitting.dice import Dice
from admitting.stage import Stage
from benchmark.programs import ROOT
from oracle.api import ApiServer
from refusals import drain, running
from refusing.compare import Driftgate
from refusing.record import written

FAMILIES: dict[str, Callable[[Dice, Stage, int], Iterator[Case]]] = {
    "schemas": schemas.play,
    "rules": rules.play,
    "policies": policies.play,
    "pod-security": pod_security.play,
    "limit-ranges": limit_ranges.play,
}
# The server slows down with the number of CRDs that it holds at once.
CASES_PER_ROUND = 1500


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=int(time.time()), help="a fresh one by default")
    add("--cases", type=int, default=600, help="about how many of each family")
    add("--family", action="append", choices=FAMILIES, help="only this one; may repeat")
    add("--record", type=Path, metavar="FILE", help="write the requests and verdicts here")
    add("--no-compare", action="store_true", help="do not ask Driftgate")
    add("--replay", type=Path, nargs="+", metavar="FILE", help="take verdicts from these files")
    add("--show", nargs="+", metavar="ID", help="print these cases of a replay, with our answers")
    add("--binary", type=Path, default=ROOT / "target/debug/driftgate")
    add("--url", help="ask the Driftgate that runs here, and start none")
    add("--groups", type=int, default=15, help="how many groups of each sort to print")
    add("--sample", type=Path, metavar="FILE", help="write agreeing cases for tests/cases here")
    return parser.parse_args()


def fresh_cases(options: argparse.Namespace) -> Iterator[Case]:
    for family in options.family or FAMILIES:
        stage, dice = Stage(ApiServer(), family, options.seed), Dice(f"{options.seed} {family}")
        started, verdicts = time.monotonic(), Counter[str]()
        for done in range(0, options.cases, CASES_PER_ROUND):
            for case in FAMILIES[family](dice, stage, min(CASES_PER_ROUND, options.cases - done)):
                is_warned = any(case.expected_warnings().values())
                verdicts[
                    "refused" if case.complaint else "warned" if is_warned else "accepted"
                ] += 1
                yield case
        dropped = stage.dropped.total()
        print(
            f"{family} on 1.{stage.minor}, --seed {options.seed}: {dict(verdicts.most_common())}"
            f" in {time.monotonic() - started:.0f}s."
            f" The server did not take {dropped} of {dropped + stage.kept} settings.",
            *(f"{count:6}  {cause}" for cause, count in stage.dropped.most_common(3)),
            sep="\n",
            flush=True,
        )


def replayed_cases(options: argparse.Namespace) -> Iterator[Case]:
    for file in options.replay:
        yield from (case for case in read(file) if case.family in (options.family or FAMILIES))


def show(cases: Iterable[Case], driftgate: Driftgate, ids: list[str]) -> None:
    found = {case.id: case for case in cases if case.id in ids}
    for name in ids:
        if name not in found:
            raise SystemExit(f"no case has the id {name}")
        print(Finding(found[name], driftgate.merge(found[name].request)).describe(), end="\n\n")


def compare(cases: Iterable[Case], driftgate: Driftgate, options: argparse.Namespace) -> bool:
    tallies: dict[str, Tally] = defaultdict(Tally)
    agreed = []
    for case in cases:
        answer = driftgate.merge(case.request)
        outcome = tallies[case.family].add(Finding(case, answer))
        if options.sample and outcome == Outcome.AGREED and answer.status == HTTPStatus.OK:
            agreed.append(case)
    for family, tally in tallies.items():
        tally.print_findings(family, options.groups)
    print("", *(f"{family}: {tally.summary()}" for family, tally in tallies.items()), sep="\n")
    if options.sample:
        sample.write(agreed, options.sample)
    return bool(tallies) and all(tally.passes() for tally in tallies.values())


def main() -> int:
    options = arguments()
    cases = replayed_cases(options) if options.replay else fresh_cases(options)
    if options.record:
        cases = written(cases, options.record)
    if options.no_compare:
        drain(cases)
        return 0
    with running(options) as driftgate:
        if options.show:
            show(cases, driftgate, options.show)
            return 0
        return 0 if compare(cases, driftgate, options) else 1


if __name__ == "__main__":
    sys.exit(main())
