"""One job's configuration: composed, resolved and checked."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from labrun import schema
from labrun.config import catalog, loader
from labrun.config.overrides import key_of, merged, parse
from labrun.config.settings import Sweep, Tracking, Tune
from labrun.errors import ConfigError, suggest
from labrun.tasks.base import Task

FORMAT_VERSION = 1

_CLASS_KEYS = (schema.TARGET, "model.estimator")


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

    @property
    def params(self) -> dict[str, Any]:
        return {**self.choices, **dict(flatten(self.values))}

    @property
    def name(self) -> str:
        """The recipe or task, then what the user changed: `assignment seed=7`."""
        if self.tracking.run_name:
            return self.tracking.run_name
        lead = catalog.RECIPES if catalog.RECIPES in self.choices else "task"
        changes = [word for word in self._with_seed if key_of(word) != lead]
        shown = [word for word in changes if not word.startswith(("tracking.", "sweep.", "hydra"))]
        return " ".join([self.choices[lead], *shown])

    @property
    def command(self) -> str:
        program = "python train.py" if Path(sys.argv[0]).name == "train.py" else "labrun train"
        return f"{program} {shlex.join(self._with_seed)}"

    @property
    def _with_seed(self) -> list[str]:
        if "-m" in self.overrides:
            return list(self.overrides)
        return merged(self.overrides, [f"seed={self.task.seed}"])

    @property
    def is_many(self) -> bool:
        return bool(self.sweep.jobs or self.sweep.table or self.tune)

    @property
    def user_code(self) -> list[Path]:
        """The files of the classes that the config names and that are not labrun's."""
        names = {
            str(value)
            for key, value in flatten(self.values, targets=True)
            if key.endswith(_CLASS_KEYS)
        }
        foreign = (schema.locate(name) for name in sorted(names) if not name.startswith("labrun."))
        files = (getattr(sys.modules[kind.__module__], "__file__", None) for kind in foreign)
        return [Path(file) for file in files if file]

    def named(self, name: str) -> "Job":
        return replace(self, tracking=replace(self.tracking, run_name=name))

    def to_yaml(self) -> str:
        stored = {"format_version": FORMAT_VERSION, "choices": self.choices, **self.values}
        return yaml.safe_dump(stored, sort_keys=False, allow_unicode=True)


def compose(overrides: Sequence[str]) -> Job:
    """Turn overrides into a job, or raise a ConfigError that says what to change."""
    choices, values = resolve(overrides)
    known_keys = [*catalog.groups(), *dict(flatten(values))]
    try:
        tracking = schema.build(Tracking, values.pop("tracking"), "tracking.")
        sweep = schema.build(Sweep, values.pop("sweep"), "sweep.")
        tune = schema.build(Tune, values.pop("tune"), "tune.") if "tune" in choices else None
        task = schema.build(Task, values)  # type: ignore[type-abstract]
    except schema.UnknownKey as error:
        raise ConfigError(_explain_unknown(error, known_keys, choices)) from None
    except schema.Misfit as error:
        raise ConfigError(_explain_misfit(error, choices)) from None
    return Job(tuple(overrides), choices, values, task, tracking, sweep, tune)


def resolve(overrides: Sequence[str]) -> tuple[dict[str, str], dict[str, Any]]:
    """Return the group choices and the config's values, as yet unchecked."""
    for word in overrides:
        if parse(word).is_sweep_override():
            key, _, values = word.partition("=")
            raise ConfigError(
                f"{word} has several values. Add -m to run each, "
                f"write {key}=[{values}] for a list, or \"{key}='{values}'\" for one text."
            )
    composed = with_hydra(overrides)
    choices = {
        group: option
        for group in catalog.groups()
        if (option := composed.hydra.runtime.choices.get(group))
    }
    keys = [str(key) for key in composed if key != "hydra"]
    config = OmegaConf.create(OmegaConf.to_container(OmegaConf.masked_copy(composed, keys)))
    try:
        for override in (parse(word) for word in overrides if not _is_for_hydra(word)):
            if override.is_delete():
                raise ConfigError(f"Settings cannot be removed. Try {override.key_or_group}=null.")
            key, value = override.key_or_group, override.value()
            merge = isinstance(value, dict) and OmegaConf.is_dict(OmegaConf.select(config, key))
            OmegaConf.update(config, key, value, merge=merge, force_add=True)
        return choices, OmegaConf.to_container(config, resolve=True)  # type: ignore[return-value]
    except (OmegaConfBaseException, ValueError, TypeError) as error:
        raise ConfigError(str(error).splitlines()[0]) from error


def with_hydra(overrides: Sequence[str]) -> DictConfig:
    """Return the composed files with Hydra's own section, before any setting is overridden.

    This is the slow part, so it is done once for each set of group choices.
    """
    words = (word if word.startswith("+hydra.") else word.lstrip("+") for word in overrides)
    return loader.load(tuple(filter(_is_for_hydra, words)))


def flatten(
    values: Mapping[str, Any], prefix: str = "", targets: bool = False
) -> Iterator[tuple[str, Any]]:
    """Yield each setting under its dotted key."""
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from flatten(value, f"{prefix}{key}.", targets)
        elif targets or key != schema.TARGET:
            yield f"{prefix}{key}", value


def _is_for_hydra(word: str) -> bool:
    return key_of(word) in catalog.groups() or parse(word).is_hydra_override()


def _explain_unknown(error: schema.UnknownKey, keys: list[str], choices: dict[str, str]) -> str:
    section, _, leaf = error.key.rpartition(".")
    typed = next((key for key in keys if key.startswith(f"{error.key}.")), error.key)
    real = [key for key in keys if key != error.key and not key.startswith(f"{error.key}.")]
    owner = section if section in choices else "task"
    hint = suggest(typed, error.siblings if section else real)
    if elsewhere := [key for key in real if key.endswith(f".{leaf}")]:
        hint = f"Did you mean {elsewhere[0]}?"
    elif not section and hint.startswith("Choose"):
        hint = "Add --cfg to see its settings."
    return f"{owner}={choices[owner]} has no setting {typed}. {hint}"


def _explain_misfit(error: schema.Misfit, choices: dict[str, str]) -> str:
    if error.key not in choices:
        return f"task={choices['task']} must name a subclass of labrun.tasks.base.Task."
    fitting = [
        option
        for option, file in catalog.groups()[error.key].items()
        if (target := catalog.read(file).get(schema.TARGET))
        and issubclass(schema.locate(target), error.expected)
    ]
    return (
        f"{error.key}={choices[error.key]} does not fit task={choices['task']}. "
        f"Choose from: {', '.join(fitting)}."
    )
