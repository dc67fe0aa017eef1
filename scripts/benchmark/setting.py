"""What the measurements share: the programs, the sizes, and a folder for their inputs."""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from .inputs import Json
from .programs import Server, serve


@dataclass(frozen=True)
class Setting:
    binary: Path
    bare: Path | None
    folder: Path
    clusters: int
    seconds: int

    def write(self, name: str, content: str | Json) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def service(self, *flags: str) -> AbstractContextManager[Server]:
        database = f"--database-url=sqlite://{self.folder}/history.db"
        return serve(lambda address: [self.binary, "serve", "--listen", address, database, *flags])
