"""What `labrun.run` does."""

import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from labrun.config import loader
from labrun.config.job import Job, compose
from labrun.errors import ConfigError
from labrun.runner.job import Run, execute
from labrun.runner.recorder import in_background
from labrun.runner.terminal import ProgressBar


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. It is handled as Ctrl-C is."""


def run_overrides(overrides: Sequence[str]) -> Run:
    loader.refresh()
    job = compose(overrides)
    if job.is_many:
        raise ConfigError("These overrides describe several runs: pass them to labrun.sweep.")
    return run_job(job)


def run_job(job: Job, tags: Mapping[str, str] | None = None) -> Run:
    with sigterm_as_interrupt():
        return execute(job, in_background(), ProgressBar(), tags)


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
