"""Settings that name an object to build with `_target_`, as everywhere in Hydra."""

import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from typing import Any

import hydra
from hydra.errors import InstantiationException

from labrun.errors import ConfigError, UnknownKey

TARGET = "_target_"
RESERVED = {TARGET, "_args_", "_convert_", "_partial_", "_recursive_"}


def locate(dotted_name: str) -> Any:
    """Import what a name such as `package.module.Class` refers to."""
    try:
        return pkgutil.resolve_name(dotted_name)
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise ConfigError(f"Cannot import {dotted_name}: {error}.") from error


def targets_in(value: Any, key: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Yield the key and settings of each object in the value, at any depth."""
    if isinstance(value, Mapping) and TARGET in value:
        yield key, value
    if isinstance(value, Mapping | list):
        for name, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from targets_in(item, f"{key}.{name}")


def check_targets(value: Any, key: str) -> None:
    """Check, without building them, that the objects exist and take the given keys."""
    for place, settings in targets_in(value, key):
        if (names := keywords(locate(settings[TARGET]))) is not None:
            for name in settings.keys() - RESERVED - set(names):
                raise UnknownKey(f"{place}.{name}", [f"{place}.{known}" for known in names])


def keywords(function: Any) -> list[str] | None:
    """Return the names of the parameters, or None if the function may take any."""
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return None
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return None if takes_any else list(parameters)


def instantiate(value: Any, key: str) -> Any:
    """Build every object in the value."""
    check_targets(value, key)
    try:
        return hydra.utils.instantiate({"value": value}, _convert_="all")["value"]
    except InstantiationException as error:
        raise ConfigError(f"Cannot build {key}: {error.__cause__ or error}") from error
