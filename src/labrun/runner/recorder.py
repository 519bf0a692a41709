"""Doing a run's MLflow writes in the background, in order."""

import atexit
import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from labrun.worker import Worker

T = TypeVar("T")


class Recorder:
    """A queue of calls, run by a second process if there is one, and else at once.

    Importing MLflow and opening its store takes as long as many tasks, so a lone run leaves that
    to another core. This also keeps labrun clear of the caller's own MLflow state.
    """

    def __init__(self, worker: Worker | None = None) -> None:
        self.worker = worker
        self._queue = ThreadPoolExecutor(1, thread_name_prefix="recorder")

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queue a call. An argument may be the Future of an earlier one."""
        if self.worker:
            return self._queue.submit(self._call, function, arguments)
        done: Future[T] = Future()
        try:
            done.set_result(self._call(function, arguments))
        except Exception as error:  # as from the queue, so that finished results are still staged
            done.set_exception(error)
        return done

    def ask(self, function: Callable[..., T], *arguments: Any) -> T:
        return self.submit(function, *arguments).result()

    def _call(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        values = [item.result() if isinstance(item, Future) else item for item in arguments]
        return self.worker.call(function, *values) if self.worker else function(*values)


_shared: dict[tuple[Any, ...], Worker] = {}


def in_background() -> Recorder:
    """Return a recorder whose process is reused while the folder and environment stay the same."""
    settings = sorted(item for item in os.environ.items() if _concerns_tracking(item[0]))
    key = (Path.cwd(), *sys.path, *settings)
    if key not in _shared or not _shared[key].alive:
        _close()
        _shared[key] = Worker({"OPENBLAS_NUM_THREADS": "1"})
    return Recorder(_shared[key])


def _concerns_tracking(variable: str) -> bool:
    return variable.startswith(("MLFLOW_", "AWS_", "AZURE_", "GOOGLE_", "DATABRICKS_", "PG"))


@atexit.register
def _close() -> None:
    while _shared:
        _shared.popitem()[1].close()
