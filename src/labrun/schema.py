"""Typed configs: plain dataclasses, built from nested dicts and checked field by field."""

import dataclasses
import functools
import math
import pkgutil
import typing
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from labrun.errors import ConfigError, suggest

T = TypeVar("T")

TARGET = "_target_"

Count = Annotated[int, Meta(ge=1, description="a whole number, 1 or more")]
Natural = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
Several = Annotated[int, Meta(ge=2, description="a whole number, 2 or more")]
Seed = Annotated[int, Meta(ge=0, lt=2**32, description="a whole number from 0 to 4294967295")]
Positive = Annotated[float, Meta(gt=0, description="a number above 0")]
NonNegative = Annotated[float, Meta(ge=0, description="a number, 0 or more")]
Fraction = Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")]
Share = Annotated[float, Meta(gt=0, le=1, description="a number above 0, up to 1")]

_PLAIN = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


class UnknownKey(ConfigError):
    """A key that its section does not have."""

    def __init__(self, key: str, siblings: list[str]) -> None:
        super().__init__(f"There is no setting {key}. {suggest(key, siblings)}")
        self.key = key
        self.siblings = siblings


class Misfit(ConfigError):
    """A component of the wrong kind, such as an image model in a table task."""

    def __init__(self, key: str, expected: type) -> None:
        super().__init__(f"{key} must be a {expected.__name__}.")
        self.key = key
        self.expected = expected


def build(expected: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    """Build the dataclass that `values` names under `_target_`, or else `expected` itself."""
    chosen: Any = locate(values[TARGET]) if TARGET in values else expected
    if not issubclass(chosen, expected):
        raise Misfit(prefix.rstrip("."), expected)
    hints = _field_types(chosen)
    for key in values:
        if key not in hints and key != TARGET:
            raise UnknownKey(f"{prefix}{key}", [prefix + name for name in hints])
    for field in dataclasses.fields(chosen):
        if field.name not in values and field.default is field.default_factory:
            raise ConfigError(f"{prefix}{field.name} needs a value: add {prefix}{field.name}=...")
    given = {key: value for key, value in values.items() if key != TARGET}
    return chosen(
        **{key: _convert(value, hints[key], prefix + key) for key, value in given.items()}
    )


def locate(dotted_name: str) -> Any:
    """Import what a name such as `package.module.Class` refers to."""
    try:
        return pkgutil.resolve_name(dotted_name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"Cannot import {dotted_name}: {error}.") from error


@functools.cache
def _field_types(config_class: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(config_class, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(config_class)}


def _convert(value: Any, hint: Any, key: str) -> Any:
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        if not isinstance(value, Mapping):
            example = next(iter(_field_types(hint)), "name")
            raise ConfigError(f"{key} is a section. Set one of its keys, as in {key}.{example}=...")
        return build(hint, value, f"{key}.")
    if value == "???":
        raise ConfigError(f"{key} needs a value: add {key}=...")
    if hint in (str, str | None) and type(value) in (int, float):
        return str(value)  # a column or file may be called 2024
    try:
        converted = msgspec.convert(value, hint)
        if not (isinstance(converted, float) and not math.isfinite(converted)):
            return converted
    except msgspec.ValidationError:
        pass
    raise ConfigError(f"{key} must be {_in_words(hint)}, not {value!r}.")


def _in_words(hint: Any) -> str:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return arguments[1].description or _in_words(arguments[0])
    if origin is Literal:
        return "one of " + ", ".join(map(str, arguments))
    if origin is list:
        return f"a list in square brackets, each item {_in_words(arguments[0])}"
    if origin is dict:
        return "a mapping such as {name: value}"
    if arguments:
        return ", or ".join(map(_in_words, arguments))
    return _PLAIN.get(hint, "null")
