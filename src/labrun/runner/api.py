"""What `labrun.run` does."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from labrun.config import loader
from labrun.config.job import Job, compose
from labrun.runner.job import Run, execute
from labrun.runner.recorder import in_background
from labrun.runner.terminal import ProgressBar


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. It is handled as Ctrl-C is."""


def run_overrides(overrides: Sequence[str]) -> Run:
    loader.refresh()
    return run_job(compose(overrides))


def run_job(job: Job) -> Run:
    with sigterm_as_interrupt():
        return execute(job, in_background(), ProgressBar())


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
