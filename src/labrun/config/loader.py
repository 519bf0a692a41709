"""Composing the YAML files. The loader is our own, so a caller's global Hydra is left alone."""

import functools
import sys
from pathlib import Path

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from labrun.config import catalog
from labrun.config.overrides import parse
from labrun.errors import ConfigError, suggest


def refresh() -> None:
    """Forget what was read: in a notebook, files and folder change between calls."""
    catalog.refresh()
    hydra_loader.cache_clear()
    load.cache_clear()
    # The user's own tasks and models are imported from the folder that they run in.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))


@functools.cache
def hydra_loader() -> ConfigLoaderImpl:
    setup_globals()
    version.setbase("1.3")
    ours, *users = catalog.conf_folders()
    search_path = create_config_search_path(f"file://{ours}")
    for folder in users:
        search_path.append("user", f"file://{folder}", SearchPathQuery(provider="main"))
    return ConfigLoaderImpl(search_path)


@functools.cache
def load(overrides: tuple[str, ...]) -> DictConfig:
    """Compose the files that these group overrides choose. Callers must not change the result."""
    for override in map(parse, overrides):
        _prepare_option(override.key_or_group, override.value())
    try:
        return hydra_loader().load_configuration(
            "config", list(overrides), RunMode.RUN, from_shell=False
        )
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        raise ConfigError(_explain(error, overrides)) from error


def _prepare_option(group: str, option: object) -> None:
    options = catalog.groups().get(group)
    if options is None or option is None:
        return
    if str(option) not in options:
        raise ConfigError(f"There is no {group} called {option!r}. {suggest(str(option), options)}")
    if group == catalog.RECIPES:
        _register_recipe(str(option), ())


def _register_recipe(name: str, children: tuple[str, ...]) -> None:
    """Store a recipe and those it builds on. Others stay unread, so a broken one harms none."""
    if name in children:
        raise ConfigError(f"The recipe {name} builds on itself.")
    recipe = catalog.read(catalog.groups()[catalog.RECIPES][name])
    ConfigStore.instance().store(name, recipe, group=catalog.RECIPES, package="_global_")
    for entry in recipe.get("defaults") or []:
        if isinstance(entry, str) and entry in catalog.groups()[catalog.RECIPES]:
            _register_recipe(entry, (*children, name))


def _explain(error: Exception, overrides: tuple[str, ...]) -> str:
    message = str(error).split("Config search path:")[0].strip()
    for word in overrides:
        group = parse(word).key_or_group
        if f"Could not override '{group}'" in message:
            rest = load(tuple(other for other in overrides if other != word))
            task = rest.hydra.runtime.choices.task
            return f"task={task} takes no {group}. Leave out {word}, or choose another task."
    return message
