"""A tuning's search space, and the job at one point of it."""

from collections.abc import Iterator, Mapping
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from labrun.config.composing import Composer
from labrun.config.job import Job
from labrun.config.overrides import key_of, merged, written
from labrun.data.splits import Split
from labrun.errors import ConfigError
from labrun.tasks.base import Task

_DECIDE_THE_TEST_ROWS = ("seed", "split", "dataset")


def search_space(job: Job, composer: Composer) -> dict[str, BaseDistribution]:
    """Read `tune.space`, less what the command line fixes, and check each end of each range."""
    assert job.tune
    splits = (value for value in vars(job.task).values() if isinstance(value, Split))
    if type(job.task).validate is Task.validate or not all(s.has_one_test_set for s in splits):
        raise ConfigError(
            "Tuning needs test rows that no trial sees: use a task with split=holdout."
        )
    fixed, space = set(map(key_of, job.overrides)), {}
    for key, choices in _leaves(job.tune.space):
        if key == "task" or key.partition(".")[0] in _DECIDE_THE_TEST_ROWS:
            raise ConfigError(
                f"{key} cannot be tuned, since it decides which rows are the test rows."
            )
        if key not in fixed and choices is not None:
            space[key] = _distribution(key, choices)
            for value in (
                choices if isinstance(choices, list) else (choices["low"], choices["high"])
            ):
                _check_value(job, composer, key, value)
    if not space:
        raise ConfigError("There is nothing left to tune in tune.space.")
    return space


def with_params(job: Job, composer: Composer, params: Mapping[str, Any]) -> Job:
    """Return the job with a trial's values. A categorical value is already an override's text."""
    words = [f"{k}={v}" if isinstance(v, str) else written(k, v) for k, v in params.items()]
    own = [word for word in job.overrides if key_of(word).partition(".")[0] != "tune"]
    is_tuned_by_recipe = "tune" in composer.files(own)
    return composer.job(merged(own, ["~tune"] * is_tuned_by_recipe, words))


def _check_value(job: Job, composer: Composer, key: str, value: Any) -> None:
    try:
        with_params(job, composer, {key: written(key, value).partition("=")[2]})
    except ConfigError as error:
        raise ConfigError(
            f"tune={job.choices.get('tune', '...')} does not fit this run: {error}"
        ) from None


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
