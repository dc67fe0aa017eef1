"""The ends of a CEL expression: for each type, its literals, its schema and the values of a field."""

import json

from oracle.api import Json

from . import strings
from .definitions import object_of
from .dice import Dice
from .shapes import LIST_TYPE, distinct

# Strings that a function parses. Some parse, and fields also hold slips of them.
TEXTS = {
    "booltext": ["true", "False", "1", "t"],
    "numbertext": ["0", "12", "7", "007", "300"],
    "durationtext": ["1h", "90m", "1.5s", "-2m3s", "250ms", "0", "1h0m0.000001s", "100h"],
    "timestamptext": [
        *("2024-02-29T23:30:00Z", "2023-12-31T22:00:05.25-05:00", "1969-07-20T20:17:40Z"),
        "2024-07-01T00:00:00+05:30",
    ],
    "urltext": [
        *("https://example.com", "https://u:p@Example.com:8443/a b/%2F?a=1&a=2&b#c", "/a/../b?a="),
        *("http://[::1]:80/é", "HTTP://a.b/?a=x+y%21;b", "mailto:a@b", "file:///etc"),
    ],
    "quantitytext": [
        *("1", "500m", "0.5", "1Gi", "1024Mi", "1.5Ki", "1e3", "1k", "-2", "0", "100n", "1000m"),
        *("8Ei", "12345678901234567890", "+.1M"),
    ],
    "iptext": [
        *("10.0.0.1", "127.0.0.1", "0.0.0.0", "169.254.1.1", "224.0.0.1", "255.255.255.255"),
        *("::1", "::", "2001:db8::1", "2001:DB8:0:0::1", "fe80::1", "ff02::1"),
    ],
    "cidrtext": ["10.0.0.0/8", "10.0.0.1/24", "0.0.0.0/0", "10.0.0.1/32", "2001:db8::1/32", "::/0"],
    "semvertext": ["1.2.3", "1.10.0", "1.2.3-rc.1", "1.2.3-rc.a", "1.2.3+b", "0.0.1", "v1.02"],
    "nametext": [
        *("web", "web-", "1web", "a.b", "example.com/Web_1", "", "aGk=", "2024-02-29", "a" * 64),
        *("https://a.b", "2024-02-29T12:30:00Z", strings.UUID.format(4)),
    ],
    "formatname": ["dns1123Label", "qualifiedName", "labelValue", "uri", "date", "nothing"],
    "zone": ["UTC", "+05:30", "-08:00", "Europe/Berlin", "America/New_York"],
    "key": ["a", "a", "b", "c.d/e"],
}
VALUES: dict[str, list[Json]] = {
    "bool": [True, False],
    "int": [0, 1, 2, 3, 5, 10, -1, -7, 100] * 3 + [2**31, 2**53 + 1, 2**63 - 1],
    "double": [0.5, 1.5, -2.5, 0.1, 3, 0, 100, 1234567.25, 1e-7] * 2 + [1.5e300],
    "string": ["", "a", "b", "ab", "web-1", "a,b,,c", " Ab ", "é日😀", "banana", 'x"\\', "12 ٣"],
    "index": [0, 0, 0, 1, 1, 1, 2, 3, -1],
    "port": [80, 0, "25%", "http"],
    "bytes": ["YQ==", "aGk=", "w6k=", "/w=="],
    "duration": TEXTS["durationtext"],
    "timestamp": TEXTS["timestamptext"],
}
STRING = {"type": "string", "maxLength": 80}
SCHEMAS: dict[str, Json] = {
    "bool": {"type": "boolean"},
    "int": {"type": "integer"},
    "index": {"type": "integer"},
    "double": {"type": "number"},
    "string": STRING | {"maxLength": 16},
    "port": {"x-kubernetes-int-or-string": True, "maxLength": 8},
    "bytes": STRING | {"format": "byte"},
    "duration": STRING | {"format": "duration"},
    "timestamp": STRING | {"format": "date-time"},
    "record": object_of({"name": STRING, "size": {"type": "integer"}}) | {"required": ["name"]},
} | dict.fromkeys(TEXTS, STRING)
LITERALS = {
    "uint": ["0u", "1u", "3u", "10u", "0x1Fu"] * 3 + ["18446744073709551615u"],
    "bytes": ["b'a'", "b''", r"b'\xff'", "b'é'", r"b'\141b'"],
    "duration": [f"duration('{text}')" for text in TEXTS["durationtext"]],
    "timestamp": [f"timestamp('{text}')" for text in TEXTS["timestamptext"]],
}
REGEXES = ["[a-z]+", r"\d+", "a*", "^.", "an|a", r"\w+?", r"\b", "(?i)AB", "[^,]*", r"\S+$"]


def keyed_list(item: Json) -> Json:
    marks = {LIST_TYPE: "map", "x-kubernetes-list-map-keys": ["name"]}
    return {"type": "array", "items": item, "maxItems": 4} | marks


def schema(cel_type: str) -> Json:
    """None if no field has this type."""
    match cel_type.split("_"):
        case ["list", item]:
            return {"type": "array", "items": schema(item), "maxItems": 4}
        case ["set", item]:
            return schema(f"list_{item}") | {LIST_TYPE: "set"}
        case ["map", item]:
            return {"type": "object", "additionalProperties": schema(item), "maxProperties": 4}
        case ["keyed"]:
            return keyed_list(schema("record"))
    return SCHEMAS.get(cel_type)


def value(dice: Dice, cel_type: str) -> Json:
    count = dice.choice([0, 1, 2, 2, 3, 3, 4])
    match cel_type.split("_"):
        case ["list", item]:
            return [value(dice, item) for _ in range(count)]
        case ["set", item]:
            return distinct(value(dice, f"list_{item}"), lambda one: one)
        case ["map", item]:
            return {key: value(dice, item) for key in ["a", "b", "c.d/e"][:count]}
        case ["keyed"]:
            return distinct(value(dice, "list_record"), lambda one: one["name"])
        case ["record"]:
            return {"name": dice.choice("abc")} | dice.sparse(0.8, size=[1, 2])
    if cel_type in TEXTS:
        text = dice.choice(TEXTS[cel_type])
        return dice.nudged(text) if dice.chance(0.25) else text
    return dice.choice(VALUES[cel_type])


def quoted(dice: Dice, text: str) -> str:
    if "'" not in text and dice.chance(0.6):
        return f"r'{text}'" if "\\" in text else f"'{text}'"
    return json.dumps(text, ensure_ascii=False)


def literal(dice: Dice, cel_type: str) -> str | None:
    match cel_type.split("_"):
        case ["list", item]:
            return f"[{', '.join(str(literal(dice, item)) for _ in range(dice.randint(1, 3)))}]"
        case ["map", item]:
            return f"{{'a': {literal(dice, item)}, 'c': {literal(dice, item)}}}"
        case ["opt", item]:
            return f"optional.of({literal(dice, item)})"
        case ["regex"]:
            return quoted(dice, dice.choice([*REGEXES, strings.pattern(dice).text]))
        case ["double"]:
            return repr(float(value(dice, cel_type)))
        case ["string"]:
            return quoted(dice, value(dice, cel_type))
        case ["int" | "index" | "bool"]:
            return json.dumps(value(dice, cel_type))
    if cel_type in TEXTS:
        return quoted(dice, dice.choice(TEXTS[cel_type]))
    return dice.choice(LITERALS[cel_type]) if cel_type in LITERALS else None
