"""Starts and drives the programs that are measured: the servers, kubectl and wrk."""

import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
START_SECONDS = 30


class BenchmarkError(Exception):
    """A program failed or gave a wrong answer, so its speed means nothing."""


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    against: str
    result: str
    target: str = ""
    """Empty in a row that only gives context."""
    met: bool = True


def run(command: Sequence[str | Path], stdin: str | None = None, status: int = 0) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    if done.returncode != status:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"{words} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def build(profile: str) -> dict[str, Path]:
    """Builds the service and the bare route, and gives their paths by name."""
    command = ["cargo", "build", "--profile", profile, "--bin", "driftgate", "--bench", "bare"]
    command.append("--message-format=json-render-diagnostics")
    output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    messages = map(json.loads, output.splitlines())
    return {m["target"]["name"]: Path(m["executable"]) for m in messages if m.get("executable")}


@dataclass(frozen=True)
class Server:
    port: int
    pid: int

    def url(self, route: str) -> str:
        return f"http://127.0.0.1:{self.port}{route}"

    def call(
        self,
        route: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        method: str = "",
    ) -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)) as connection:
            method = method or ("GET" if body is None else "POST")
            connection.request(method, route, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def post(self, route: str, body: bytes) -> bytes:
        status, answer = self.call(route, body)
        if status != http.HTTPStatus.OK:
            raise BenchmarkError(f"{route} gave {status}: {answer[:500]!r}")
        return answer

    def peak_memory(self) -> int:
        """The most bytes that the whole process has ever had resident."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        return int(reserved.getsockname()[1])


@contextmanager
def serve(command: Callable[[str], Sequence[str | Path]]) -> Iterator[Server]:
    """Runs the server that `command` starts on the loopback address it is given."""
    port = free_port()
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command(f"127.0.0.1:{port}"), stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise BenchmarkError(f"the server did not start: {log.read().decode()}")
                time.sleep(0.02)
            yield Server(port, process.pid)
        finally:
            process.kill()
            process.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass(frozen=True)
class Load:
    """One request, to be sent over and over."""

    url: str
    body: Path
    expected: str
    """Text that every answer must hold."""
    method: str = "POST"
    content_type: str = "application/json"
    token: str = ""
    pause_ms: int = 0
    spread: int = 0
    """How many numbers may stand for an @ in the URL."""


@dataclass(frozen=True)
class Throughput:
    per_second: float
    p99_ms: float


def wrk(load: Load, seconds: int, connections: int = 8) -> Throughput:
    settings = {
        "LOAD_METHOD": load.method,
        "LOAD_BODY": str(load.body),
        "LOAD_CONTENT_TYPE": load.content_type,
        "LOAD_TOKEN": load.token,
        "LOAD_EXPECTED": load.expected,
        "LOAD_SPREAD": str(load.spread),
        "LOAD_PAUSE_MS": str(load.pause_ms),
    }
    script = Path(__file__).with_name("load.lua")
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=60s", f"-s{script}"]
    output = subprocess.check_output([*command, load.url], env=os.environ | settings, text=True)
    result = json.loads(output.splitlines()[-1])
    if result["wrong"] or not result["requests"]:
        raise BenchmarkError(f"{load.url}: {result['wrong']} of {result['requests']} went wrong")
    return Throughput(1e6 * result["requests"] / result["micros"], result["p99Micros"] / 1e3)


def rate(load: Load, seconds: int, connections: int = 8) -> float:
    return wrk(load, seconds, connections).per_second
