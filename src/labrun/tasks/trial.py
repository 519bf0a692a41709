"""One trial of a tuning: another task, scored on its validation rows."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

from labrun.errors import ConfigError, DataError, suggest
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.tasks.base import Task
from labrun.tracking import tags


@dataclass(frozen=True)
class Trial(Task):
    """It is pruned at a step where its best loss so far is above the earlier trials' median."""

    task: Task
    n_folds: int
    metric: str | None
    sign: int
    medians: dict[int, float]

    def run(self, progress: Progress) -> Result:
        pruning = _Pruning(progress, self)
        try:
            result, state = self.task.validate(pruning, self.n_folds), "complete"
        except _Pruned:
            result, state = Result("A pruned trial", pruning.latest), "pruned"
        if not (metric := self.objective(result.metrics)):
            raise ConfigError(
                "Name the metric to tune with tune.metric; one of test rows is not taken unasked. "
                + suggest(self.metric or "", result.metrics)
            )
        result.tags |= {tags.TRIAL: state, tags.OBJECTIVE: metric}
        numbers = {metric: f"{result.metrics[metric]:.4g}", "Trial": state}
        result.sections.append(Section("Validation", numbers=numbers))
        return result

    def objective(self, metrics: Mapping[str, float]) -> str | None:
        """Return the name of the metric to tune, if it is among these, and check its value."""
        names = [name for name in metrics if not name.startswith("test")]
        names.sort(key=lambda name: not name.startswith("val"))
        name = self.metric or next(iter(names), "")
        if name not in metrics:
            return None
        if not math.isfinite(metrics[name]):
            raise DataError(f"{name} came to {metrics[name]}.")
        return name


class _Pruned(Exception):
    pass


class _Pruning(Progress):
    def __init__(self, inner: Progress, trial: Trial) -> None:
        super().__init__()
        self._inner, self._trial = inner, trial
        self._best = math.inf
        self.latest: dict[str, float] = {}

    def stage(self, name: str, total: int | None = None) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._inner.stage(name, total)

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        self._inner.step(number, metrics)
        if metric := self._trial.objective(metrics):
            self.latest = {metric: metrics[metric]}
            self._best = min(self._best, self._trial.sign * metrics[metric])
            if self._best > self._trial.medians.get(number, math.inf):
                raise _Pruned
