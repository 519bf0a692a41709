"""From a stored config back to overrides, or to a recipe."""

from collections.abc import Mapping
from typing import Any

import yaml
from omegaconf import OmegaConf

from labrun.config import catalog
from labrun.config.composing import Composer, own_hydra
from labrun.config.job import FORMAT_VERSION, flatten
from labrun.config.overrides import written
from labrun.errors import ConfigError
from labrun.targets import TARGET, locate


def overrides_for(config_yaml: str) -> list[str]:
    """Return overrides that give the stored config, whatever has become of defaults and recipes."""
    choices, changes = _against_todays_defaults(config_yaml)
    return [
        *(written(*choice) for choice in choices.items()),
        *(written(f"++{key}", value) for key, value in changes.items()),
        *(f"~{key}" for key in yaml.safe_load(config_yaml).get("removed", [])),
    ]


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
    stored.pop("removed", None)
    with own_hydra():
        today: Any = OmegaConf.to_container(
            Composer().files([written(*c) for c in choices.items()])
        )
    defaults = dict(flatten(today))
    return choices, {
        key: value
        for key, value in flatten(stored)
        if defaults.get(key, ...) != value and not (key.endswith(TARGET) and _has_moved(value))
    }


def _has_moved(target: str) -> bool:
    """Today's file then names the class. labrun's own always come from there."""
    try:
        return not locate(target)
    except ConfigError:
        return True
