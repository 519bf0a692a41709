"""Composing configs with Hydra outside `hydra.main`, and putting its errors in plain words."""

import copy
import re
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import hydra
import yaml
from hydra.core.config_loader import ConfigLoader
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobRuntime
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.version import VersionBase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    ConfigTypeError,
    OmegaConfBaseException,
)

from labrun import paths
from labrun.config import catalog, search_path
from labrun.config.job import Job, check, choices_in, flatten, no_such_setting
from labrun.config.overrides import key_of, parse, quoted, replacing
from labrun.errors import ConfigError, UnknownKey, suggest

T = TypeVar("T")


@contextmanager
def own_hydra() -> Iterator[None]:
    """Initialise Hydra for labrun, and then give a caller's own Hydra back as it was."""
    theirs, job_config = GlobalHydra.instance().hydra, HydraConfig.instance().cfg
    job_name, base = JobRuntime().get("name"), VersionBase.instance().version_base
    GlobalHydra.instance().clear()
    search_path.register()
    try:
        hydra.initialize_config_dir(str(catalog.CONF), "train", version_base="1.3")
        with paths.launched_from(Path.cwd()):
            yield
    finally:
        GlobalHydra.instance().hydra, HydraConfig.instance().cfg = theirs, job_config
        VersionBase.instance().version_base = base
        JobRuntime().set("name", job_name)


def compose(overrides: Sequence[str]) -> Job:
    """Turn overrides into a job, or raise a ConfigError that says what to change."""
    with own_hydra():
        return Composer().job(overrides)


def load(overrides: list[str]) -> DictConfig:
    return hydra.compose("config", overrides, return_hydra_config=True)


class Composer:
    """Checks many jobs quickly: the files are composed once for each set of group choices."""

    def __init__(self, load: Callable[[list[str]], DictConfig] = load) -> None:
        self._load = load
        self._composed: dict[tuple[str, ...], tuple[DictConfig, Any]] = {}

    @classmethod
    def for_sweep(cls, loader: ConfigLoader, sweep_config: DictConfig) -> "Composer":
        return cls(lambda words: loader.load_sweep_config(sweep_config, words))

    def job(self, overrides: Sequence[str]) -> Job:
        words, theirs = [quoted(word) for word in overrides], HydraConfig.instance().cfg
        try:
            config, HydraConfig.instance().cfg = self._base(words)
            config = copy.deepcopy(config)
            words = [_apply(word, config) if _is_setting(word) else word for word in words]
            return check(config, HydraConfig.get(), words)
        finally:
            HydraConfig.instance().cfg = theirs

    def files(self, overrides: Sequence[str]) -> DictConfig:
        """Return what the chosen files say, whatever the overrides do to dotted keys."""
        return self._base(overrides)[0]

    def _base(self, overrides: Sequence[str]) -> tuple[DictConfig, Any]:
        words = tuple(word for word in overrides if not _is_setting(word))
        if words not in self._composed:
            config, theirs = leniently(self._load, list(words)), HydraConfig.instance().cfg
            # Stand-ins for what only a running job knows, so that ${hydra:...} resolves.
            config.hydra.job.num, config.hydra.job.id = 0, "0"
            config.hydra.runtime.output_dir = str(Path.cwd())
            HydraConfig.instance().set_config(config)
            self._composed[words] = _without_hydra(config), HydraConfig.instance().cfg
            HydraConfig.instance().cfg = theirs
        return self._composed[words]


def _is_setting(word: str) -> bool:
    is_dotted = re.match(r"(\+\+)?(?!hydra\.)(seed|\w+(\.\w+)+)=", word)
    return bool(is_dotted) and not parse(word).is_sweep_override()


def _apply(word: str, config: DictConfig) -> str:
    """Set a value as Hydra would, and return the override as Hydra would accept it."""
    key, value, force = key_of(word), parse(word).value(), word.startswith("++")
    try:
        OmegaConf.update(config, key, value, force_add=force)
        return word
    except ConfigTypeError:
        return _apply(replacing(word), config)
    except (OmegaConfBaseException, ValueError, TypeError) as error:
        if isinstance(error, ConfigAttributeError | ConfigKeyError) and not force:
            _refuse_new_section(key, config, choices_in(HydraConfig.get()))
            return _apply(f"++{word}", config)
        raise ConfigError(f"Cannot set {key}: {str(error).splitlines()[0]}") from error


def leniently(run: Callable[[list[str]], T], words: list[str]) -> T:
    """Call `run(words)`, and again with any override that Hydra refuses and labrun allows."""
    try:
        return run(words)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        if (reworded := _reworded(error, words)) == words:
            raise ConfigError(_explain(error, words)) from error
    except (ValueError, RecursionError) as error:
        frames = traceback.walk_tb(error.__traceback__)
        packages = [frame.f_globals["__name__"].partition(".")[0] for frame, _ in frames]
        if isinstance(error, RecursionError) and packages.count("hydra") > len(packages) / 2:
            raise ConfigError("A config file builds on itself.") from None
        if packages[-1] == "hydra":  # such as two flags that exclude each other
            raise ConfigError(str(error)) from error
        raise
    return leniently(run, reworded)


def _reworded(error: Exception, words: list[str]) -> list[str]:
    """A section's new key needs no plus: labrun checks it against the section's class."""
    if isinstance(error.__cause__, ConfigTypeError):
        return [replacing(w) if str(error) == f"Error merging override {w}" else w for w in words]
    refused = re.match(r"Could not override '(?!hydra)([^']+)'", str(error))
    if not refused:
        return words
    key, is_group = refused[1], "defaults list" in str(error)
    if is_group or not _is_in_a_section(error):
        with own_hydra():
            others = [word for word in words if _is_other_choice(word, key)]
            config = leniently(load, others)
        choices = choices_in(config.hydra)
        if is_group:
            raise ConfigError(
                f"task={choices['task']} takes no {key}. Leave it out, or choose another task."
            )
        _refuse_new_section(key, _without_hydra(config), choices)
    return [f"++{word}" if word.startswith(f"{key}=") else word for word in words]


def _without_hydra(config: DictConfig) -> DictConfig:
    own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.set_struct(own, True)
    return own


def _is_in_a_section(error: Exception) -> bool:
    return isinstance(error.__cause__, OmegaConfBaseException) and "." in (
        error.__cause__.full_key or ""
    )


def _is_other_choice(word: str, key: str) -> bool:
    is_choice = key_of(word) in catalog.groups() and not parse(word).is_sweep_override()
    return is_choice and key_of(word) != key


def _refuse_new_section(key: str, config: DictConfig, choices: dict[str, str]) -> None:
    if key.partition(".")[0] not in config.keys():  # noqa: SIM118 - `in` passes over ???
        values: Any = OmegaConf.to_container(config)
        keys = [*catalog.groups(), *dict(flatten(values))]
        raise ConfigError(no_such_setting(UnknownKey(key, keys), keys, choices))


def _explain(error: Exception, words: list[str]) -> str:
    if isinstance(error, OverrideParseException):
        parse(error.override)
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, option = error.missing_cfg_file.rpartition("/")
        return f"There is no {group} called {option!r}. {suggest(option, error.options)}"
    if str(error).startswith(("Ambiguous value", "Sweep parameters")):
        word = next(word for word in words if parse(word).is_sweep_override())
        key, _, values = word.partition("=")
        return (
            f"{word} has several values. Add -m to run each, "
            f"write {key}=[{values}] for a list, or \"{key}='{values}'\" for one text."
        )
    reasons = (str(each).split("Config search path:")[0] for each in (error, error.__cause__ or ""))
    return " ".join(" ".join(reasons).split())
