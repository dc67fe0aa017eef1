"""How every figure is taken: as the median of five runs, in turn with its peer."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

RUNS = 5

Result = TypeVar("Result")


def in_turn(*contenders: Callable[[], Result]) -> list[list[Result]]:
    """The results of each one's runs. They take turns, so that all meet the same noise."""
    rounds = [[contender() for contender in contenders] for _ in range(RUNS)]
    return [list(results) for results in zip(*rounds, strict=True)]


def medians(*contenders: Callable[[], float]) -> list[float]:
    return [statistics.median(results) for results in in_turn(*contenders)]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
