"""The measurements by name. Each checks the answers it times, and yields rows of the table."""

from collections.abc import Callable, Iterator

from . import history, merge, plans, snapshots, validate
from .programs import Row
from .setting import Setting

# They run in this order. `validate` is last, since its CRDs slow the API server and kubectl down.
MEASUREMENTS: dict[str, Callable[[Setting], Iterator[Row]]] = {
    "merge": merge.measure,
    "plan": plans.beside_kubectl,
    "memory": plans.memory,
    "scale": plans.scale,
    "latency": plans.latency,
    "cli": plans.command_line,
    "history": lambda setting: history.measure(setting.binary, setting.folder, setting.seconds),
    "snapshots": lambda setting: snapshots.measure(setting.binary, setting.clusters),
    "validate": validate.measure,
}
NEED_API_SERVER = {"merge", "plan", "cli", "validate"}
NEED_WRK = {"merge", "latency", "history"}
