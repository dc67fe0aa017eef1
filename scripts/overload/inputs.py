"""Requests that are within every limit on their size, and ask for far more than that size."""

import gzip
import io
import json
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass, field

from benchmark.inputs import Fleet, Json

OVER_THE_LIMIT = 70 << 20
LARGEST_FLEET = "1,590 clusters"


@dataclass(frozen=True)
class Request:
    route: str
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)


def plan(fields: Json, headers: dict[str, str] | None = None) -> Request:
    return Request("/v1/plan", json.dumps(fields).encode(), headers or {})


def hashing(resources: object, route: str = "/v1/hash") -> Request:
    return Request(route, json.dumps({"resources": resources}).encode())


def config_map(name: str, data: str = "{}") -> str:
    return f"---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {data}\n"


def shared(running: Json, desired: Json, targets: int) -> Request:
    """Each target has its own namespace, so they share the files and none of the work."""
    names = [{"name": f"t{number}", "namespace": f"n{number}"} for number in range(targets)]
    return plan({"running": {"files": running}, "desired": {"files": desired}, "targets": names})


def copies_under_a_long_name() -> Request:
    files = {"n" * 4000 + ".yaml": config_map("a") * 100}
    return shared(files, files, 1000)


def aliases() -> Request:
    """Each string stays just within its own allowance for copies."""
    anchor = "&a [" + ",".join(["{a: 1}"] * 500) + "]"
    data = f"{{a: {anchor}, b: [{','.join(['*a'] * 950)}]}}"
    return hashing([config_map(f"c{number}", data) + "#" * 245_000 for number in range(24)])


def tiny_maps() -> Request:
    data = "{a: [" + ",".join(["{a: 1}"] * 450_000) + "]}"
    return hashing([config_map(f"c{number}", data) for number in range(20)])


def many_lines() -> Request:
    text = config_map("a", json.dumps({"a": "x\n" * 10_000_000}))
    sides = {"running": {"files": {}}, "desired": {"files": {"a.yaml": text}}}
    return plan(sides, {"Accept": "text/markdown"})


def tiny_objects() -> Request:
    def file(number: int) -> str:
        return "".join(config_map(f"c{number}-{n}", "{a: b}") for n in range(25_000))

    return shared({}, {f"{number}.yaml": file(number) for number in range(10)}, 1)


def large_answer(objects: int = 490) -> Request:
    files = {"a.yaml": "".join(config_map(f"c{number}") for number in range(objects))}
    return shared(files, files, 1000)


def escapes() -> Request:
    """Its answer of 312 MB spells each character with six bytes."""
    return shared({}, {"a.yaml": config_map("a", '{a: "' + "\\0" * 100_000 + '"}')}, 520)


def long_string_of_wrong_kind() -> Request:
    """A second gzip member hides the length of the first."""
    body = b'{"allowEmpty": "' + b"\x7f" * 66_000_000 + b'"}'
    return Request("/v1/plan", gzip.compress(body) + gzip.compress(b" "))


def long_work() -> Request:
    """Its answer is small: the two sides differ only in how they spell each quantity."""

    def side(amount: str) -> Json:
        hard = {f"count/r{number}": amount for number in range(1500)}
        quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "a"}}
        return {"a.json": json.dumps({**quota, "spec": {"hard": hard}})}

    return shared(side("1000"), side("1k"), 5000)


def large_state(letter: str, watch: str) -> Request:
    """Two of these make a revision of 14 MB."""
    resources = config_map("a", f"{{a: x{letter * 7_000_000}}}")
    return hashing(resources, f"/v1/watches/{watch}/evaluations")


def padded(size: int, targets: int) -> Request:
    """Its answer has the padding once for each target."""
    return shared({}, {"a.yaml": config_map("a", f"{{a: {'x' * size}}}")}, targets)


def archive(members: Iterable[tuple[tarfile.TarInfo, bytes]]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", format=tarfile.GNU_FORMAT) as tar:
        for member, content in members:
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def many_links() -> Request:
    def link(number: int) -> tuple[tarfile.TarInfo, bytes]:
        member = tarfile.TarInfo(f"link-{number}.txt")
        member.type, member.linkname = tarfile.SYMTYPE, "notes.txt"
        return member, b""

    def part(side: str) -> bytes:
        files = [
            (tarfile.TarInfo("a.yaml"), config_map("a").encode()),
            (tarfile.TarInfo("notes.txt"), b"line\r\n" * 170_000 + side.encode()),
        ]
        head = f'--part\r\nContent-Disposition: form-data; name="{side}"; filename="a.tgz"\r\n\r\n'
        return head.encode() + archive([*files, *map(link, range(30_000))]) + b"\r\n"

    body = part("running") + part("desired") + b"--part--\r\n"
    return Request("/v1/plan", body, {"Content-Type": "multipart/form-data; boundary=part"})


def heavy_requests() -> dict[str, Request]:
    """By the names under which the soak reports them."""
    fleet = Fleet()
    ordinary = json.dumps(fleet.request(300)).encode()
    return {
        "copies under a long name": copies_under_a_long_name(),
        "aliases": aliases(),
        "tiny maps": tiny_maps(),
        "many lines": many_lines(),
        "tiny objects": tiny_objects(),
        "large answer": large_answer(),
        "long work": long_work(),
        "a long string of the wrong kind": long_string_of_wrong_kind(),
        "many links": many_links(),
        "300 clusters, gzipped": Request("/v1/plan", gzip.compress(ordinary)),
        LARGEST_FLEET: plan(fleet.request(1590)),
        "over the limit": Request("/v1/plan", b" " * OVER_THE_LIMIT),
        "over the limit, gzipped": Request("/v1/plan", gzip.compress(b" " * OVER_THE_LIMIT)),
    }
