"""Sharing work among the cores that this process may use."""

import functools
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@functools.cache
def available() -> int:
    """Count the usable cores, within CPU affinity, container quotas and LOKY_MAX_CPU_COUNT."""
    from joblib import cpu_count

    return cpu_count()


def thread_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """Apply a function that releases the GIL to every item, and keep their order. Do not nest."""
    if available() == 1:
        return [function(item) for item in items]
    return list(_threads().map(function, items))


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(available(), thread_name_prefix="labrun")
