"""The service with its database and tokens, and the two who call it: a pusher and a CI job."""

import http
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmark.postgres import Postgres, postgres
from benchmark.programs import ROOT, Server, free_port, is_listening
from deployers.tools import SETTLE_SECONDS, run
from oracle.api import Json

from .cluster import kubectl, write_kubeconfig
from .expect import expect, expect_equal, wait_for

CLUSTER = "eu-1"
# The name of the ServiceAccount, and of its namespace.
PUSHER = "driftgate-pusher"


@dataclass(frozen=True)
class Background:
    process: subprocess.Popen[bytes]
    log: Path

    def said(self) -> str:
        """Its output so far. It must still be running."""
        status, text = self.process.poll(), self.log.read_text()
        expect(status is None, f"{self.log.stem} exited with {status}", *text.splitlines()[-10:])
        return text

    def terminate(self) -> None:
        self.process.terminate()
        wait_for(f"{self.log.stem} to exit", lambda: self.process.poll() is not None)
        expect_equal(f"the status of {self.log.stem} on SIGTERM", self.process.returncode, 0)


@contextmanager
def background(
    command: Sequence[str | Path], environment: Mapping[str, str], log: Path
) -> Iterator[Background]:
    with log.open("ab") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        yield Background(process, log)
    finally:
        process.kill()
        process.wait()


@dataclass(frozen=True)
class Caller:
    """Runs Driftgate with these variables alone, so that it inherits no way into the cluster."""

    program: Path
    environment: Mapping[str, str]

    def run(self, *words: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [self.program, *words],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
            timeout=SETTLE_SECONDS,
        )
        command = " ".join(map(str, ["driftgate", *words]))
        expect(done.returncode == status, f"{command} exited with {done.returncode}", done.stderr)
        return done

    def plan(self, running: Path, desired: Path, *flags: str | Path) -> Json:
        return json.loads(self.run("plan", running, desired, "--output=json", *flags).stdout)


class Stage:
    def __init__(self, program: Path, folder: Path, database: Postgres) -> None:
        self.program, self.folder, self.database = program, folder, database
        self.port = free_port()
        self.service_log = folder / "service.log"
        self.tokens_file = folder / "tokens.yaml"
        self.push_token = self.add_token(CLUSTER, "--scopes=push", f"--clusters={CLUSTER}")
        self.ci_token = self.add_token("ci", "--scopes=decide,live,read,write")
        self.read_only_kubeconfig = install_pusher(folder / "read-only.kubeconfig")

        self.pusher = self.pusher_with(self.read_only_kubeconfig)
        self.ci = self.caller(DRIFTGATE_TOKEN=self.ci_token)
        url = f"http://127.0.0.1:{self.port}"
        self.push_flags = [f"--push={url}", f"--cluster={CLUSTER}"]
        self.stored_flags = [f"--server={url}", "--live-stored", f"--cluster={CLUSTER}"]

    def add_token(self, name: str, *flags: str) -> str:
        done = run([self.program, "token", f"--name={name}", *flags])
        with self.tokens_file.open("a") as entries:
            entries.write(done.stdout)
        return done.stderr.split()[-1]

    def caller(self, **variables: str) -> Caller:
        # This home has no .kube folder to fall back on.
        return Caller(self.program, {"HOME": str(self.folder), **variables})

    def pusher_with(self, kubeconfig: Path) -> Caller:
        return self.caller(KUBECONFIG=str(kubeconfig), DRIFTGATE_TOKEN=self.push_token)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path

    @contextmanager
    def service(self) -> Iterator["Service"]:
        """Each time on the same port, with the same database and log."""
        flags = [f"--database-url={self.database.url()}", f"--tokens-file={self.tokens_file}"]
        command = [str(self.program), "serve", f"--listen=127.0.0.1:{self.port}", *flags]
        # The more it logs, the more a search for Secrets' values means.
        with background(command, {"RUST_LOG": "debug"}, self.service_log) as started:
            wait_for("the service to listen", lambda: started.said() and is_listening(self.port))
            yield Service(Server(self.port, started.process.pid), self.ci_token)
            started.terminate()

    @contextmanager
    def pushing_each_second(self) -> Iterator[Background]:
        command = [str(self.program), "snapshot", *self.push_flags, "--every=1s"]
        log = self.write("pusher.log", "")
        with background(command, self.pusher.environment, log) as started:
            yield started
            started.terminate()


@dataclass(frozen=True)
class Service:
    server: Server
    token: str

    def call(self, route: str, body: Json = None) -> Json:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        payload = None if body is None else json.dumps(body).encode()
        status, answer = self.server.call(route, payload, headers)
        expect(status == http.HTTPStatus.OK, f"{route} gave {status}", answer.decode())
        return json.loads(answer)


def install_pusher(kubeconfig: Path) -> Path:
    """No node runs its Pod, so the pusher runs here, with a token of its ServiceAccount."""
    kubectl("apply", "--kustomize", ROOT / "deploy/pusher")
    token = kubectl("create", "token", PUSHER, "--namespace", PUSHER).strip()
    return write_kubeconfig(kubeconfig, {"token": token})


def left_out(stderr: str) -> set[str]:
    """The kinds that `driftgate snapshot` says it could not read."""
    return set(re.findall(r"(\S+) is left out", stderr))


@contextmanager
def set_stage(program: Path) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory() as scratch, postgres() as database:
        yield Stage(program, Path(scratch), database)
