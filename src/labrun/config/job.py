"""One job's configuration, resolved and checked."""

import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from hydra.conf import HydraConf
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from labrun import schema
from labrun.config import catalog
from labrun.config.overrides import is_plain_key, key_of, merged
from labrun.config.settings import Sweep, Tracking, Tune
from labrun.errors import ConfigError, UnknownKey, suggest
from labrun.targets import TARGET, keywords, locate
from labrun.tasks.base import Task
from labrun.user_code import code_checksum

FORMAT_VERSION = 1

_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(\.\w+)+")


@dataclass(frozen=True)
class Job:
    """`values` is the task's resolved config, and `choices` the option taken from each group."""

    overrides: tuple[str, ...]
    choices: dict[str, str]
    values: dict[str, Any]
    task: Task
    tracking: Tracking
    sweep: Sweep
    tune: Tune | None
    flags: tuple[str, ...] = ()

    @property
    def params(self) -> dict[str, Any]:
        return {**self.choices, **dict(flatten(self.values))}

    def params_except(self, keys: Iterable[str]) -> dict[str, Any]:
        """Leave out these keys, and the sections that they name."""
        starts = tuple(f"{key}." for key in keys)
        return {
            key: value for key, value in self.params.items() if not f"{key}.".startswith(starts)
        }

    @property
    def name(self) -> str:
        """The recipe or task, then what the user changed: `assignment seed=7`."""
        if self.tracking.run_name:
            return self.tracking.run_name
        lead = catalog.RECIPES if catalog.RECIPES in self.choices else "task"
        changes = [word.lstrip("+") for word in self._with_seed if key_of(word) != lead]
        shown = [word for word in changes if not word.startswith(("tracking.", "sweep.", "hydra"))]
        return " ".join([self.choices.get(lead, "train"), *shown])

    @property
    def model_name(self) -> str:
        """Such as `random_forest-supercon`, or `extra_trees-gaps` for the user's gaps.xlsx."""
        data = Path(str(self.params.get("dataset.path") or self.choices.get("dataset", ""))).stem
        words = filter(None, (self.choices.get("model") or self.choices.get("task"), data))
        return re.sub(r"[^\w-]+", "_", "-".join(words))[:200] or "model"

    @property
    def command(self) -> str:
        program = "python train.py" if Path(sys.argv[0]).name == "train.py" else "labrun train"
        return f"{program} {shlex.join([*self.flags, *self._with_seed])}"

    @property
    def is_sweep(self) -> bool:
        return "-m" in self.flags

    @property
    def _with_seed(self) -> list[str]:
        if self.is_sweep:
            return list(self.overrides)
        return merged(self.overrides, [f"seed={self.task.seed}"])

    @property
    def texts(self) -> tuple[str, ...]:
        """Every setting that is text, among which are the names of its code and files."""
        return tuple(_texts(self.values))

    def code_checksum(self) -> str:
        return code_checksum(filter(_DOTTED_NAME.fullmatch, self.texts))

    def named(self, name: str) -> "Job":
        return replace(self, tracking=replace(self.tracking, run_name=name))

    def to_yaml(self) -> str:
        stored = {"format_version": FORMAT_VERSION, "choices": self.choices, **self.values}
        if removed := [key_of(word) for word in self.overrides if re.match(r"~\w+\.", word)]:
            stored["removed"] = removed
        return yaml.safe_dump(stored, sort_keys=False, allow_unicode=True)


def check(config: DictConfig, hydra: HydraConf, overrides: Sequence[str]) -> Job:
    """Turn a composed config into a job, or raise a ConfigError that says what to change."""
    try:
        values: Any = OmegaConf.to_container(config, resolve=True)
    except OmegaConfBaseException as error:
        raise ConfigError(str(error).splitlines()[0]) from error
    choices, keys = choices_in(hydra), [key for key, _ in flatten(values)]
    try:
        tracking = schema.convert(values.pop("tracking", {}), Tracking, "tracking")
        sweep = schema.convert(values.pop("sweep", {}), Sweep, "sweep")
        tune = schema.convert(values.pop("tune", None), Tune | None, "tune")
        task = _build_task(values, overrides)
    except UnknownKey as error:
        raise ConfigError(no_such_setting(error, [*catalog.groups(), *keys], choices)) from None
    except schema.Misfit as error:
        raise ConfigError(_explain_misfit(error, choices)) from None
    flags = [] if hydra.job.config_name == "config" else ["-cn", str(hydra.job.config_name)]
    for source in hydra.runtime.config_sources:
        flags += ["-cd", source.path] if source.provider == "command-line" else []
    return Job(tuple(overrides), choices, values, task, tracking, sweep, tune, tuple(flags))


def _build_task(values: dict[str, Any], overrides: Sequence[str]) -> Task:
    # A task's file without `# @package _global_` has its keys under `task`.
    is_nested = isinstance(values.get("task"), dict)
    own = {"seed": values.get("seed", 0), **values["task"]} if is_nested else values
    if TARGET not in own:
        raise ConfigError("The task needs a _target_, which names the function or class to run.")
    # A key that the user adds with a plus may be just a label, or a value to interpolate.
    taken = keywords(locate(own[TARGET]))
    added = {key_of(word).partition(".")[0] for word in overrides if word.startswith("+")}
    labels = added - {"seed", "task"} if is_nested else added - {"seed", *(taken or own)}
    for key in values.keys() - own.keys() - labels - {"task"}:
        raise UnknownKey(key, [])
    settings = {key: value for key, value in own.items() if is_nested or key not in labels}
    return schema.build(Task, settings, "task." * is_nested)  # type: ignore[type-abstract]


def overrides_in(hydra: HydraConf) -> list[str]:
    """Return them as typed. Reading them one by one would resolve their interpolations."""
    return OmegaConf.to_container(hydra.overrides.task)  # type: ignore[return-value]


def choices_in(hydra: HydraConf) -> dict[str, str]:
    chosen = hydra.runtime.choices.items()
    return {group: str(name) for group, name in chosen if name and not group.startswith("hydra/")}


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting under its dotted key, less the names of labrun's own classes.

    A mapping keyed by the user's text, such as column headings, stays whole.
    """
    for key, value in values.items():
        if isinstance(value, Mapping) and value and all(map(is_plain_key, value)):
            yield from flatten(value, f"{prefix}{key}.")
        elif key != TARGET or not str(value).startswith("labrun."):
            yield f"{prefix}{key}", value


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def no_such_setting(error: UnknownKey, keys: list[str], choices: dict[str, str]) -> str:
    section, _, leaf = error.key.rpartition(".")
    typed = next((key for key in keys if key.startswith(f"{error.key}.")), error.key)
    real = [key for key in keys if key != error.key and not key.startswith(f"{error.key}.")]
    owner = section if section in choices else "task"
    hint = suggest(typed, error.siblings if section else [*error.siblings, *real])
    if elsewhere := [key for key in real if key.endswith(f".{leaf}")]:
        hint = f"Did you mean {elsewhere[0]}?"
    elif hint.startswith("Choose") and not any(key.startswith(f"{section}.") for key in real):
        hint = f"Add --cfg job to see its settings, or write +{typed}=... to add one."
    return f"{owner}={choices.get(owner)} has no setting {typed}. {hint}".strip()


def _explain_misfit(error: schema.Misfit, choices: dict[str, str]) -> str:
    if error.key not in choices or error.expected is Task:
        return str(error) if error.key else "The task's _target_ must be a function or a Task."
    fitting = [
        option
        for option, file in catalog.groups().get(error.key, {}).items()
        if (target := catalog.read(file).get(TARGET, "")).startswith("labrun.")
        and issubclass(locate(target), error.expected)
    ]
    return (
        f"{error.key}={choices[error.key]} does not fit task={choices['task']}. "
        f"Choose from: {', '.join(fitting)}."
    )
