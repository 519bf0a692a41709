"""A search space, and one trial in it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from labrun.config.job import Job, compose, with_hydra
from labrun.config.overrides import key_of, merged, written
from labrun.config.settings import Tune
from labrun.data.splits import Holdout
from labrun.errors import ConfigError, DataError
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.tasks.base import Task
from labrun.tracking import tags

optuna.logging.set_verbosity(optuna.logging.ERROR)

OBJECTIVE = "labrun.objective"
_DECIDE_THE_TEST_ROWS = ("seed", "task", "split", "dataset")


def search_space(job: Job) -> dict[str, BaseDistribution]:
    """Read `tune.space`, less what the command line fixes, and check each end of each range."""
    assert job.tune
    if not isinstance(getattr(job.task, "split", None), Holdout):
        raise ConfigError(
            "Tuning needs test rows that no trial sees: use a task with split=holdout."
        )
    fixed, space = set(map(key_of, job.overrides)), {}
    for key, choices in _leaves(job.tune.space):
        if key.partition(".")[0] in _DECIDE_THE_TEST_ROWS:
            raise ConfigError(
                f"{key} cannot be tuned, since it decides which rows are the test rows."
            )
        if key not in fixed and choices is not None:
            space[key] = _distribution(key, choices)
            for value in (
                choices if isinstance(choices, list) else (choices["low"], choices["high"])
            ):
                _check_value(job, key, value)
    if not space:
        raise ConfigError("There is nothing left to tune in tune.space.")
    return space


def with_params(job: Job, params: Mapping[str, Any]) -> Job:
    """Return the job with a trial's values. A categorical value is already an override's text."""
    words = [f"{k}={v}" if isinstance(v, str) else written(k, v) for k, v in params.items()]
    own = [word for word in job.overrides if key_of(word).partition(".")[0] != "tune"]
    tuned_by_recipe = with_hydra(own).hydra.runtime.choices.tune
    return compose(merged(own, ["~tune"] if tuned_by_recipe else [], words))


def _check_value(job: Job, key: str, value: Any) -> None:
    try:
        with_params(job, {key: written(key, value).partition("=")[2]})
    except ConfigError as error:
        raise ConfigError(f"tune={job.choices['tune']} does not fit this run: {error}") from None


def _leaves(space: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in space.items():
        if isinstance(value, Mapping) and not {"low", "high"} & set(value):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _distribution(key: str, choices: Any) -> BaseDistribution:
    try:
        if isinstance(choices, list):
            return CategoricalDistribution(
                [written(key, value).partition("=")[2] for value in choices]
            )
        whole = isinstance(choices["low"], int) and isinstance(choices["high"], int)
        return (IntDistribution if whole else FloatDistribution)(**choices)
    except (KeyError, TypeError, ValueError) as error:
        raise ConfigError(
            f"tune.space.{key} must be a list of values, or a range such as "
            f"{{low: 0.001, high: 0.1, log: true}} ({error})."
        ) from error


@dataclass(frozen=True)
class Trial(Task):
    """Scores another task on validation rows, and gives up where the earlier trials did better."""

    task: Task
    settings: Tune
    earlier: list[optuna.trial.FrozenTrial]

    def threads(self) -> int:
        return self.task.threads()

    def files_checksum(self) -> str:
        return self.task.files_checksum()

    def run(self, progress: Progress) -> Result:
        pruner = optuna.pruners.MedianPruner(
            n_startup_trials=4, n_warmup_steps=self.settings.warmup_steps
        )
        study = optuna.create_study(
            pruner=pruner if self.settings.prune else optuna.pruners.NopPruner()
        )
        study.add_trials(self.earlier)
        watcher = _Pruning(progress, study.ask())
        try:
            result, state = self.task.validate(watcher, self.settings.n_folds), "complete"
        except optuna.TrialPruned:
            result, state = Result("A pruned trial", watcher.latest), "pruned"
        metric, score = _finite(result.metrics)
        result.tags |= {tags.TRIAL: state, OBJECTIVE: metric}
        result.sections.append(
            Section("Validation", numbers={metric: f"{score:.4g}", "Trial": state})
        )
        return result


class _Pruning(Progress):
    def __init__(self, inner: Progress, trial: optuna.Trial) -> None:
        super().__init__()
        self._inner, self._trial = inner, trial
        self.latest: dict[str, float] = {}

    def stage(self, name: str, total: int | None = None) -> AbstractContextManager[None]:  # type: ignore[override]
        return self._inner.stage(name, total)

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        self._inner.step(number, metrics)
        self.latest = {key: value for key, value in metrics.items() if key.startswith("val/")}
        self._trial.report(_finite(self.latest)[1], number)
        if self._trial.should_prune():
            raise optuna.TrialPruned


def _finite(metrics: Mapping[str, float]) -> tuple[str, float]:
    metric, score = next(iter(metrics.items()))
    if not math.isfinite(score):
        raise DataError(f"{metric} came to {score}.")
    return metric, score
