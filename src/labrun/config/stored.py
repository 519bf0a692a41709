"""From a stored config back to overrides, or to a recipe."""

from collections.abc import Mapping
from typing import Any

import yaml
from omegaconf import OmegaConf

from labrun.config import catalog
from labrun.config.job import FORMAT_VERSION, flatten, resolve
from labrun.config.overrides import written
from labrun.errors import ConfigError


def overrides_for(config_yaml: str) -> list[str]:
    """Return overrides that give the stored config, whatever has become of defaults and recipes."""
    choices, changes = _against_todays_defaults(config_yaml)
    return [written(key, value) for key, value in {**choices, **changes}.items()]


def recipe_for(config_yaml: str, summary: str) -> str:
    choices, changes = _against_todays_defaults(config_yaml)
    defaults = [{f"override /{group}": option} for group, option in choices.items()]
    recipe = OmegaConf.create({"defaults": [*defaults, "_self_"]})
    for key, value in changes.items():
        OmegaConf.update(recipe, key, value)
    return f"# {summary}\n{OmegaConf.to_yaml(recipe)}"


def _against_todays_defaults(config_yaml: str) -> tuple[Mapping[str, str], dict[str, Any]]:
    stored = yaml.safe_load(config_yaml)
    if stored.pop("format_version") > FORMAT_VERSION:
        raise ConfigError("This run was stored by a newer labrun. Upgrade to read its config.")
    choices = {k: v for k, v in stored.pop("choices").items() if k not in (catalog.RECIPES, "tune")}
    # Class names come from today's YAML files, never from the store.
    defaults = dict(flatten(resolve([written(*choice) for choice in choices.items()])[1]))
    changes = {key: value for key, value in flatten(stored) if defaults.get(key, ...) != value}
    return choices, changes
