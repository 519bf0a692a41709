"""Running a job's task inside a recorded run."""

from __future__ import annotations

import functools
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from labrun.config.job import Job
from labrun.progress import Progress, Recalled
from labrun.result import Model, Result
from labrun.runner.log import RunLog
from labrun.runner.recorder import Recorder
from labrun.tracking import reading, writing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SECONDS_BETWEEN_WRITES = 2.0


@dataclass(frozen=True)
class Run:
    """A finished run. Tables and figures are keyed by artifact path, less the file ending."""

    run_id: str
    name: str
    metrics: dict[str, float]
    report: str
    result: Result = field(repr=False)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {_bare(path): table for path, table in self.result.tables.items()}

    @functools.cached_property
    def figures(self) -> dict[str, Figure]:
        return {_bare(path): chart.figure() for path, chart in self.result.charts.items()}

    @property
    def model(self) -> Model | None:
        return self.result.model


class _LoggedProgress(Progress):
    """Passes everything on to the display, and sends steps to the store a batch at a time."""

    def __init__(self, log: RunLog, display: Progress) -> None:
        super().__init__()
        self._log = log
        self._display = display
        self._steps_sent = 0
        self._last_sent = time.monotonic()

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[None]:
        self._log.raise_if_stopped()
        with super().stage(name, total), self._display.stage(f"{name} {self.context}", total):
            yield

    def advance(self) -> None:
        self._log.raise_if_stopped()
        self._display.advance()

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        super().step(number, metrics)
        if time.monotonic() - self._last_sent > _SECONDS_BETWEEN_WRITES:
            self.send()
        self._display.step(number, metrics)

    def recall(self, campaign: str) -> Recalled | None:
        return self._log.recorder.ask(reading.handover, self._log.store, campaign)

    def send(self) -> None:
        if unsent := self.history[self._steps_sent :]:
            self._log.write(writing.log_steps, unsent)
        self._steps_sent = len(self.history)
        self._last_sent = time.monotonic()


def execute(
    job: Job, recorder: Recorder, display: Progress, tags: Mapping[str, str] | None = None
) -> Run:
    """Run the job's task and record everything about it."""
    log = RunLog(recorder, job)
    progress = _LoggedProgress(log, display)
    with log.open(tags or {}):
        try:
            result = job.task.run(progress)
            with progress.stage("report"):
                log.save(result)
            times = {f"time/{stage}": seconds for stage, seconds in progress.seconds.items()}
            last_steps = {key: value for _, step in progress.history for key, value in step.items()}
            # A final value goes after the last step, where MLflow looks for a metric's value.
            steps = {key: number for number, step in progress.history for key in step}
            for key, value in {**result.metrics, **times}.items():
                if last_steps.get(key) != value:
                    progress.history.append((steps.get(key, -1) + 1, {key: value}))
        finally:
            progress.send()
    metrics = {key: float(value) for key, value in {**last_steps, **result.metrics}.items()}
    return Run(log.run_id, job.name, metrics, log.report, result)


def _bare(path: str) -> str:
    return str(PurePosixPath(path).with_suffix(""))
