"""A memory limit that the kernel enforces, as it does on a container."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmark.programs import BenchmarkError

CGROUPS = Path("/sys/fs/cgroup")
IS_FIRST_VERSION = (CGROUPS / "memory").is_dir()
LIMIT_FILE = "memory.limit_in_bytes" if IS_FIRST_VERSION else "memory.max"


def cgroup_of(pid: int) -> Path:
    controller = "memory" if IS_FIRST_VERSION else ""
    for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            return CGROUPS / controller / path.lstrip("/")
    raise BenchmarkError("this machine has no memory cgroups")


@contextmanager
def memory_cap(limit: int) -> Iterator[list[str]]:
    """Gives the words that start a command under the limit."""
    if not IS_FIRST_VERSION:
        manager = "--system" if os.geteuid() == 0 else "--user"
        limits = [f"--property=MemoryMax={limit}", "--property=MemorySwapMax=0"]
        yield ["systemd-run", manager, "--scope", "--quiet", *limits]
        return
    group = cgroup_of(os.getpid()) / f"soak-{os.getpid()}"
    group.mkdir()
    try:
        (group / LIMIT_FILE).write_text(str(limit))
        (group / "memory.swappiness").write_text("0")
        yield ["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(group / "cgroup.procs")]
    finally:
        group.rmdir()


def check_capped(pid: int, limit: int) -> None:
    if (cgroup_of(pid) / LIMIT_FILE).read_text().strip() != str(limit):
        raise BenchmarkError("the memory cap is not in force")
