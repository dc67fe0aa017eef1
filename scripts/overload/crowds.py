"""What the noisy tenant does, and what the quiet one does meanwhile."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count

from benchmark.inputs import Fleet

from . import inputs
from .inputs import Request
from .tenant import Tenant

LARGE_PLAN = "46 MB plan"
DAWDLING_SECONDS = 10


@dataclass(frozen=True)
class Clients:
    """So many clients, each of which does the same over and over."""

    number: int
    act: Callable[[], object]
    pause: float = 0.1


Crowd = list[Clients]


def noisy_crowds(tenant: Tenant) -> dict[str, Crowd]:
    def calling(number: int, name: str, request: Request) -> Clients:
        return Clients(number, partial(tenant.call, name, request))

    def dawdling(
        number: int,
        name: str,
        request: Request,
        seconds: float = DAWDLING_SECONDS,
        reads: bool = False,
    ) -> Crowd:
        return [Clients(number, partial(tenant.dawdle, name, request, seconds, reads))]

    fleet, large_answer = Fleet(), inputs.large_answer()
    for letter in "xy":
        tenant.call("a large revision", inputs.large_state(letter, "feed"))
    states = count()

    def change_large_state() -> None:
        number = next(states)
        tenant.call("large states", inputs.large_state(f"{number % 10}", f"w{number % 3}"))

    heavy = inputs.heavy_requests()
    crowds = {name: [calling(3, name, request)] for name, request in heavy.items()}
    return crowds | {
        "large states": [Clients(8, change_large_state)],
        "unread answers": dawdling(14, "unread answers", large_answer),
        "slow readers": dawdling(2, "slow readers", inputs.large_answer(400), reads=True),
        "a reader that stays": dawdling(1, "a reader that stays", inputs.escapes(), seconds=70),
        "slow feed readers": dawdling(70, "slow feed readers", Request("/v1/changes"), reads=True),
        "clients that leave": dawdling(4, "clients that leave", inputs.long_work(), seconds=0.5),
        "many connections": dawdling(1500, "many connections", inputs.padded(30_000, targets=20)),
        LARGE_PLAN: [
            calling(8, "4.5 MB plan", inputs.plan(fleet.request(108))),
            calling(1, LARGE_PLAN, inputs.plan(fleet.request(1104))),
        ],
    }


def quiet_crowd(tenant: Tenant) -> Crowd:
    fleet, numbers = Fleet(), count()
    small_plan, large_plan = inputs.plan(fleet.request(1)), inputs.plan(fleet.request(300))
    watch = "/v1/watches/shop"

    def small_requests() -> None:
        resources = inputs.config_map("a", f"{{time: '{next(numbers)}'}}")
        tenant.call("hash", inputs.hashing(resources))
        tenant.call("plan of one cluster", small_plan)
        leased = json.dumps({"resources": resources, "leaseSeconds": 1}).encode()
        answer = tenant.call("evaluation", Request(f"{watch}/evaluations", leased))
        if lease := json.loads(answer or "{}").get("lease"):
            report = json.dumps({"lease": lease, "result": "succeeded"}).encode()
            tenant.call("acknowledgement", Request(f"{watch}/acknowledgements", report))
        tenant.call("feed", Request("/v1/changes"))

    plan_fleet = partial(tenant.call, "plan of 300 clusters", large_plan)
    plan_larger = partial(tenant.call, "plan of 700 clusters", inputs.plan(fleet.request(700)))
    return [
        Clients(1, small_requests),
        Clients(1, plan_fleet, pause=5),
        Clients(2, plan_larger, pause=5),
    ]


def keep_acting(clients: Clients, should_go_on: Callable[[], bool]) -> None:
    while should_go_on():
        clients.act()
        time.sleep(clients.pause)
