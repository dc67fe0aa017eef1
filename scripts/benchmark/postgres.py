"""A throwaway Postgres server on loopback, with durable commits."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .programs import BenchmarkError, free_port, run

NOBODY = 65534


def program(name: str) -> Path:
    on_path = shutil.which("initdb")
    folders = (
        [Path(on_path).resolve().parent]
        if on_path
        else sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    )
    if not folders:
        raise BenchmarkError("Postgres is not installed; scripts/test installs it")
    return folders[-1] / name


@dataclass(frozen=True)
class Postgres:
    port: int

    def url(self, database: str = "postgres") -> str:
        return f"postgres://driftgate@127.0.0.1:{self.port}/{database}"

    def sql(self, script: str, database: str = "postgres") -> str:
        return run([program("psql"), "-qAt", "-vON_ERROR_STOP=1", self.url(database)], script)


@contextmanager
def postgres() -> Iterator[Postgres]:
    user = NOBODY if os.geteuid() == 0 else None  # Postgres refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            os.chown(folder, user, user)

        def call(name: str, *arguments: str) -> None:
            command = [str(program(name)), f"--pgdata={folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        port = free_port()
        call("initdb", "-Udriftgate", "-Atrust", "-EUTF8", "--no-locale", "--no-sync")
        settings = f"-p {port} -h 127.0.0.1 -k '' -c shared_buffers=1GB -c max_wal_size=8GB"
        call("pg_ctl", "start", "--wait", f"--log={folder}/log", f"--options={settings}")
        try:
            yield Postgres(port)
        finally:
            call("pg_ctl", "stop", "--mode=immediate")
