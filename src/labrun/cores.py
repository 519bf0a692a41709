"""Sharing work among the cores that this process may use."""

import functools
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import numpy as np

_BLOCK = 512
_THREAD_NAME = "labrun-core"

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@functools.cache
def available() -> int:
    """Count the usable cores, within CPU affinity, container quotas and LOKY_MAX_CPU_COUNT."""
    from joblib import cpu_count

    return cpu_count()


def thread_map(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """Apply a function that releases the GIL to every item, and keep their order.

    Called from one of its own threads, it stays in that thread: the other cores are busy already.
    """
    items = list(items)
    if min(available(), len(items)) < 2 or threading.current_thread().name.startswith(_THREAD_NAME):
        return [function(item) for item in items]
    return list(_threads().map(function, items))


def by_blocks(function: Callable[[slice], "np.ndarray"], n_rows: int) -> "np.ndarray":
    """Compute rows in blocks that fit the cache, to the same bits on any number of cores."""
    import numpy as np

    blocks = [slice(start, start + _BLOCK) for start in range(0, n_rows, _BLOCK)]
    with one_blas_thread():
        return np.concatenate(thread_map(function, blocks))


def one_blas_thread() -> AbstractContextManager[Any]:
    """Threaded sums round differently from one thread count to the next."""
    return _blas().limit(limits=1)


@functools.cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401 - the controller sees only the libraries already loaded
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@functools.cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(available(), thread_name_prefix=_THREAD_NAME)
