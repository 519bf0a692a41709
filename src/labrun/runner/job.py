"""Running a job's task inside an active MLflow run."""

from __future__ import annotations

import functools
import html
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from labrun.config.job import Job
from labrun.interrupts import raise_if_interrupted
from labrun.progress import Progress
from labrun.result import Model, Result
from labrun.runner.log import RunLog
from labrun.tracking.writing import valid_key

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Run:
    """A finished run. Tables and figures are keyed by artifact path, less the file ending."""

    run_id: str
    name: str
    metrics: dict[str, float]
    report: str
    result: Result = field(repr=False)
    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        """Show the report in Jupyter, in a frame that keeps its styles from the notebook's."""
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'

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
    """Passes everything on to the display, and the steps to the store."""

    def __init__(self, log: RunLog, display: Progress) -> None:
        super().__init__()
        self._log = log
        self._display = display

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[None]:
        raise_if_interrupted()
        with super().stage(name, total), self._display.stage(f"{name} {self.context}", total):
            yield

    def advance(self) -> None:
        raise_if_interrupted()
        self._display.advance()

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        super().step(number, metrics)
        self._log.step(number, metrics)
        self._display.step(number, metrics)


def run_job(job: Job, display: Progress, tags: Mapping[str, str] | None = None) -> Run:
    """Run the job's task and record everything about it."""
    log = RunLog(job)
    progress = _LoggedProgress(log, display)
    with log.open(tags or {}):
        result = job.task.run(progress)
        with progress.stage("report"):
            log.stage_result(result)
        log.log_result(result, progress.seconds)
    return finished_run(log, result)


def finished_run(log: RunLog, result: Result) -> Run:
    """The metrics are the result's, then those of the last steps and of the task's own calls."""
    stored, metrics = log.stored, {key: float(value) for key, value in result.metrics.items()}
    own = set(map(valid_key, metrics))
    others = {key: value for key, value in stored.results.items() if key not in own}
    report = f"{stored.artifacts}/report.html"
    return Run(stored.run_id, stored.name, metrics | others, report, result, log.page)


def _bare(path: str) -> str:
    return str(PurePosixPath(path).with_suffix(""))
