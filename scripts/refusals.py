#!/usr/bin/env python3
"""Holds Driftgate's refusals against a real API server's, on edits of valid objects of every kind.

    scripts/kube scripts/refusals.py --edits 5000
    scripts/kube scripts/refusals.py --combinations
    scripts/kube scripts/refusals.py --seed 7 --record verdicts.jsonl.gz --no-compare
    scripts/refusals.py --replay verdicts.jsonl.gz --kind Service
    scripts/refusals.py --replay verdicts.jsonl.gz --show ID

Fields take turns, and none gets the same edit twice, so a long run is a sweep. Verdicts that turn
on the cluster's state are counted apart. Exits 1 if too few of the others agree.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from random import Random

from benchmark.programs import ROOT, serve
from generate_schema import Schemas
from oracle.api import ApiServer
from refusing import catalogue, combinations
from refusing.catalogue import Seed
from refusing.cluster import Cluster
from refusing.compare import DISAGREEMENTS, Driftgate, Tally
from refusing.record import Record, read, written
from refusing.sample import Sample
from refusing.shapes import Shapes
from refusing.sweep import Site, Sweep


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=int(time.time()), help="a fresh one by default")
    add("--edits", type=int, default=5000)
    add("--combinations", action="store_true", help="try the written edits, and no random ones")
    add("--kind", action="append", default=[], help="only this kind; may repeat")
    add(
        "--text", default="", help="only fields that hold this; in a replay, ids and complaints too"
    )
    add("--focus", type=Path, metavar="FILE", help="only fields that broke a rule in this record")
    add("--only-kubectl", action="store_true", help="send every edit through kubectl, slowly")
    add("--record", type=Path, metavar="FILE", help="write the requests and verdicts here")
    add("--no-compare", action="store_true", help="do not ask Driftgate")
    add("--replay", type=Path, nargs="+", metavar="FILE", help="take verdicts from these files")
    add("--show", metavar="ID", help="print this case of a replay whole, with our answer")
    add("--binary", type=Path, default=ROOT / "target/debug/driftgate")
    add("--url", help="ask the Driftgate that runs here, and start none")
    add("--groups", type=int, default=40, help="how many groups of each sort to print")
    add("--at-least", type=float, default=99.5, metavar="PERCENT")
    add("--disagreements", type=Path, metavar="FILE", help="write them here, for a quick replay")
    add("--sample", type=Path, metavar="FILE", help="write agreeing cases for tests/cases here")
    return parser.parse_args()


def require_accepted(seeds: list[Seed], cluster: Cluster) -> None:
    faults = [
        f"The server refuses the seed {seed.name}: {complaint}"
        for seed in seeds
        if (complaint := cluster.apply(seed, seed.manifest, "client-side"))
    ]
    if faults:
        raise SystemExit("\n".join(faults))


def fresh_records(options: argparse.Namespace) -> Iterator[Record]:
    server = ApiServer()
    cluster, shapes = Cluster(server, options.only_kubectl), Shapes(Schemas(server))
    if options.combinations:
        seeds = combinations.load(shapes, cluster.minor)
        seeds = [seed for seed in seeds if not options.kind or seed.kind.name in options.kind]
        require_accepted(seeds, cluster)
        return cluster.records(list(combinations.trials(seeds)))
    seeds = catalogue.load(shapes, cluster.minor)
    valid = [seed for seed in seeds if not seed.is_donor]
    require_accepted(valid, cluster)
    sweep = Sweep(shapes, seeds, Random(options.seed))
    kinds = shapes.schemas.kinds
    print(
        f"Kubernetes 1.{cluster.minor}, --seed {options.seed}: {len(valid)} valid objects"
        f" of {len({seed.kind for seed in valid})} of {len(kinds)} kinds."
        f" Of {len(shapes.all_fields(kinds))} fields, no seed or graft has: {sweep.unreached()}",
        flush=True,
    )
    return cluster.records(sweep.trials(options.edits, site_filter(options)))


def site_filter(options: argparse.Namespace) -> Callable[[Site], bool]:
    earlier = read(options.focus, "") if options.focus else []
    ruled = {record.field for record in earlier if record.breaks_a_rule()}

    def is_wanted(site: Site) -> bool:
        field = str(site.place.field)
        return (
            options.text in field
            and (not options.kind or site.seed.kind.name in options.kind)
            and (not options.focus or field in ruled)
        )

    return is_wanted


def replayed_records(options: argparse.Namespace) -> Iterator[Record]:
    for file in options.replay:
        for record in read(file, options.show or options.text):
            if not options.kind or record.kind in options.kind:
                yield record


def about_the_object(records: Iterable[Record]) -> Iterator[Record]:
    """Leaves out the verdicts that turn on the cluster, and at the end says what went by."""
    apart: Counter[str] = Counter()
    rules: Counter[str] = Counter()
    fields: set[str] = set()
    count = 0
    for record in records:
        if state := record.cluster_state():
            apart[state] += 1
            continue
        count += 1
        fields.add(record.field)
        if record.complaint:
            rules[record.rule()] += 1
        yield record
    print(
        f"{count} edits of {len(fields)} fields. The server refused {rules.total()},"
        f" with {len(rules)} distinct complaints."
    )
    print(f"{apart.total()} more are left out, as they turn on the cluster: {dict(apart)}")


@contextmanager
def running(options: argparse.Namespace) -> Iterator[Driftgate]:
    if options.url:
        yield Driftgate(options.url)
        return
    with serve(
        lambda address: [options.binary, "--listen", address, "--database-url=sqlite::memory:"]
    ) as server:
        yield Driftgate(server.url(""))


def show(record: Record, driftgate: Driftgate) -> None:
    print(f"{record.id}: {record.describe_edits()}\n{json.dumps(record.request)}")
    print(f"server: {record.complaint or 'accepted'}")
    print(f"ours: {json.dumps(driftgate.merge(record.request).refusals, indent=2)}")


def compare(records: Iterable[Record], driftgate: Driftgate, options: argparse.Namespace) -> Tally:
    tally, sample = Tally(), Sample()
    for record in records:
        answer = driftgate.merge(record.request)
        agrees = tally.add(record, answer) not in DISAGREEMENTS
        if options.sample and agrees and answer.status == HTTPStatus.OK:
            sample.offer(record)
    if options.sample:
        sample.write(options.sample)
    if options.disagreements:
        wrong = (finding.record for findings in tally.findings.values() for finding in findings)
        drain(written(wrong, options.disagreements))
    return tally


def drain(records: Iterable[object]) -> None:
    for _ in records:
        pass


def main() -> int:
    options = arguments()
    records = replayed_records(options) if options.replay else fresh_records(options)
    if options.record:
        records = written(records, options.record)
    if options.no_compare:
        drain(about_the_object(records))
        return 0
    with running(options) as driftgate:
        if options.show:
            if not (record := next(records, None)):
                raise SystemExit(f"no case has the id {options.show}")
            show(record, driftgate)
            return 0
        tally = compare(about_the_object(records), driftgate, options)
    tally.print_findings(options.groups)
    print()
    tally.print_summary()
    return 0 if tally.agreement() >= options.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
