"""Packs many independent schemas into few CRDs, since a CRD is slow to create.

Each schema is an optional property of its own. A request carries the CRD with that property alone.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from oracle.api import Json
from refusing.cluster import wait_until_established

from .case import Case
from .dice import Dice
from .stage import Stage, Trial, plural, resource, url, wait_until

KIND = "Widget"
PIECES_PER_CRD = 20
# The server holds each creation back for two seconds while the CRD is younger than this.
YOUTH_SECONDS = 5
BLAMED_PIECE = re.compile(r"properties\[(p\d+)](?:\[[^]]*]|[^\s\[])*: ")
CHECKS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "enum"),
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems", "minProperties"),
    *("maxProperties", "allOf", "anyOf", "oneOf", "not", "x-kubernetes-validations"),
}
NAME_SCHEMAS: list[Json] = [{"maxLength": 12}, {"minLength": 10}, {"pattern": "^(web|db)"}]
ROOT_RULES = ["!self.metadata.name.startsWith('x')", "self.kind.size() < self.metadata.name.size()"]


@dataclass(frozen=True)
class Attempt:
    topic: str
    value: Json
    earlier: Json = None


@dataclass(frozen=True)
class Piece:
    schema: Json
    """Has no default at its top, which would show in the objects of other pieces."""
    attempts: list[Attempt]


def definition(group: str, kind: str, schema: Json, scope: str = "Namespaced") -> Json:
    names = {"kind": kind, "plural": plural(kind)}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec = {"group": group, "scope": scope, "names": names, "versions": [version]}
    name = f"{plural(kind)}.{group}"
    return resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", name, spec=spec)


def object_of(properties: Json) -> Json:
    return {"type": "object", "properties": properties}


def loosened(schema: Json) -> Json:
    """The same structure, under which objects can be stored that the schema would refuse."""
    loose = {key: value for key, value in schema.items() if key not in CHECKS | {"required"}}
    if "properties" in loose:
        loose["properties"] = {name: loosened(one) for name, one in loose["properties"].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(loose.get(key), dict):
            loose[key] = loosened(loose[key])
    if keys := loose.get("x-kubernetes-list-map-keys"):
        loose["items"]["required"] = [key for key in schema["items"]["required"] if key in keys]
    return loose


class Bundle:
    """One CRD, and the pieces in it."""

    def __init__(self, dice: Dice, pieces: list[Piece]) -> None:
        self.dice = dice
        self.pieces = {f"p{number}": piece for number, piece in enumerate(pieces)}
        self.sections = {name: "status" if dice.chance(0.07) else "spec" for name in self.pieces}
        self.group = f"{dice.name('g')}.example.com"
        self.namespace = "default" if dice.chance(0.8) else ""
        self.has_status_subresource = dice.chance(0.5)
        self.has_unserved_version = dice.chance(0.1)
        self.name_schema = dice.choice(NAME_SCHEMAS) if dice.chance(0.1) else None
        self.root_rule = dice.choice(ROOT_RULES) if dice.chance(0.1) else None

    def schema(self, names: list[str]) -> Json:
        root = object_of({})
        for name in names:
            section = root["properties"].setdefault(self.sections[name], object_of({}))
            section["properties"][name] = self.pieces[name].schema
        if self.name_schema:
            name_schema = {"type": "string"} | self.name_schema
            root["properties"]["metadata"] = object_of({"name": name_schema})
        if self.root_rule:
            root["x-kubernetes-validations"] = [{"rule": self.root_rule}]
        return root

    def crd(self, schema: Json) -> Json:
        crd = definition(self.group, KIND, schema, "Namespaced" if self.namespace else "Cluster")
        versions = crd["spec"]["versions"]
        if self.has_status_subresource:
            versions[0]["subresources"] = {"status": {}}
        if self.has_unserved_version:
            unserved = {"name": "v2", "served": False, "storage": False}
            versions.append(unserved | {"schema": {"openAPIV3Schema": object_of({})}})
        return crd

    def loose_crd(self) -> Json:
        return self.crd(loosened(self.schema(list(self.pieces))))

    def tight_crd(self) -> Json:
        """Only this one knows the field `canary`, which shows when it has taken effect."""
        schema = self.schema(list(self.pieces))
        schema["properties"]["canary"] = {"type": "boolean"}
        return self.crd(schema)

    def drop_refused_pieces(self, stage: Stage) -> None:
        while complaint := stage.dry_run(self.tight_crd(), "client-side"):
            _, *parts = BLAMED_PIECE.split(complaint)
            if not parts:
                raise SystemExit(f"the server refuses a CRD as a whole: {complaint}")
            causes = list(zip(parts[::2], parts[1::2], strict=True))
            # A rule that passes the CRD's budget alone gets the next dearest ones blamed too.
            culprits = [cause for cause in causes if "contributed to" not in cause[1]]
            for name, cause in culprits or causes[:1]:
                if self.pieces.pop(name, None):
                    stage.drop(cause)
        stage.kept += len(self.pieces)

    def manifest(self, name: str, version: str = "v1", /, **body: Json) -> Json:
        return resource(f"{self.group}/{version}", KIND, name, self.namespace, **body)

    def knows_canary(self, stage: Stage) -> bool:
        return "not declared" not in stage.dry_run(self.manifest("probe", canary=True))

    def trial(self, piece: str, attempt: Attempt) -> Trial:
        name = self.dice.name(self.dice.choice(["web-", "web-", "db", "db", "x", "db-long-"]))
        section, crd = self.sections[piece], self.crd(self.schema([piece]))
        if self.has_unserved_version and self.dice.chance(0.05):
            manifest = self.manifest(name, "v2")
            return Trial("unserved", manifest, self.dice.mode(), crds=[crd], is_served=False)
        manifest = self.manifest(name, **{section: {piece: attempt.value}})
        trial = Trial(attempt.topic, manifest, self.dice.mode(), crds=[crd])
        if attempt.earlier is not None:
            trial.earlier = self.manifest(name, **{section: {piece: attempt.earlier}})
            # So that an unchanged value also comes in an object that has changed.
            manifest["metadata"] |= self.dice.sparse(0.7, labels=[{"edited": "yes"}])
        return trial

    def trials(self) -> list[Trial]:
        return [self.trial(name, one) for name in self.pieces for one in self.pieces[name].attempts]


def play(dice: Dice, stage: Stage, pieces: list[Piece]) -> Iterator[Case]:
    starts = range(0, len(pieces), PIECES_PER_CRD)
    bundles = [Bundle(dice, pieces[start : start + PIECES_PER_CRD]) for start in starts]
    for bundle in bundles:
        bundle.drop_refused_pieces(stage)
        stage.require(bundle.loose_crd())
    for bundle in bundles:
        wait_until_established(stage.server, url(bundle.loose_crd()))
    time.sleep(YOUTH_SECONDS)
    trials = [trial for bundle in bundles for trial in bundle.trials()]
    stage.store_earlier(trials)
    stage.require(*(bundle.tight_crd() for bundle in bundles))
    wait_until(lambda: all(bundle.knows_canary(stage) for bundle in bundles), "the tighter CRDs")
    yield from stage.cases(trials)
    stage.remove(*(bundle.loose_crd() for bundle in bundles))
