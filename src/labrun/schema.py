"""Typed configs: dataclasses and function arguments, checked against their annotations."""

import dataclasses
import functools
import inspect
import math
import types
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from labrun import paths
from labrun.errors import ConfigError, UnknownKey
from labrun.targets import RESERVED, TARGET, check_targets, instantiate, locate, targets_in

T = TypeVar("T")

Count = Annotated[int, Meta(ge=1, description="a whole number, 1 or more")]
Natural = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
Several = Annotated[int, Meta(ge=2, description="a whole number, 2 or more")]
Seed = Annotated[int, Meta(ge=0, lt=2**32, description="a whole number from 0 to 4294967295")]
Positive = Annotated[float, Meta(gt=0, description="a number above 0")]
NonNegative = Annotated[float, Meta(ge=0, description="a number, 0 or more")]
Fraction = Annotated[float, Meta(gt=0, lt=1, description="a number between 0 and 1")]
Share = Annotated[float, Meta(gt=0, le=1, description="a number above 0, up to 1")]

_PLAIN = {
    int: "a whole number",
    float: "a number",
    str: "text",
    bool: "true or false",
    type(None): "null",
}


class Component:
    """The base of a config group, such as `model`, whose `_target_` may be anybody's."""

    @classmethod
    def wrap(cls, settings: Mapping[str, Any], key: str) -> Any:
        """Return a component for a `_target_` that is no subclass."""
        raise Misfit(key, cls)


class Misfit(ConfigError):
    """A component of the wrong kind, such as an image model in a table task."""

    def __init__(self, key: str, expected: type) -> None:
        super().__init__(f"{key} must be a {expected.__name__}.")
        self.key = key
        self.expected = expected


def build(expected: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    """Build the dataclass that `values` names under `_target_`, or else `expected` itself."""
    chosen: Any = locate(values[TARGET]) if TARGET in values else expected
    if isinstance(chosen, type) and issubclass(chosen, expected):
        return chosen(**arguments(chosen, values, prefix))
    is_another_groups = _is_section(chosen) and chosen.__module__.startswith("labrun.")
    if issubclass(expected, Component) and not is_another_groups:
        return expected.wrap(values, prefix.rstrip("."))
    raise Misfit(prefix.rstrip("."), expected)


def arguments(
    function: Callable[..., Any], values: Mapping[str, Any], prefix: str = "", objects: bool = True
) -> dict[str, Any]:
    """Return the values as the function takes them. Without `objects`, build no `_target_`."""
    hints, required, takes_any = _parameters(function)
    given = {key: value for key, value in values.items() if key not in RESERVED}
    for key in given:
        if key not in hints and not takes_any:
            raise UnknownKey(f"{prefix}{key}", [prefix + name for name in hints])
    given = dict.fromkeys(required, "???") | given
    return {
        key: convert(value, hints.get(key, Any), prefix + key, objects)
        for key, value in given.items()
    }


@functools.cache
def _parameters(function: Any) -> tuple[dict[str, Any], list[str], bool]:
    """Return the annotations, the names without a default, and whether there is `**kwargs`."""
    every = inspect.signature(function).parameters.values()
    named = [each for each in every if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    try:
        hints = typing.get_type_hints(function, include_extras=True)
    except NameError:  # a type that is imported only for type checkers
        hints = {}
    return (
        {each.name: hints.get(each.name, Any) for each in named},
        [each.name for each in named if each.default is each.empty],
        any(each.kind is each.VAR_KEYWORD for each in every),
    )


def convert(value: Any, hint: Any, key: str, objects: bool = True) -> Any:
    if isinstance(value, str) and value == "???":
        raise ConfigError(f"{key} needs a value: add {key}=...")
    options = typing.get_args(hint) if _is_union(hint) else (hint,)
    if value is None and type(None) in options:
        return None
    for option in options:
        inner = typing.get_args(option)[-1:]
        if _is_section(option) and isinstance(value, Mapping):
            return build(option, value, f"{key}.")
        if any(map(_is_section, inner)) and typing.get_origin(option) is type(value):
            pairs = value.items() if isinstance(value, dict) else enumerate(value)
            items = {name: convert(item, inner[0], f"{key}.{name}") for name, item in pairs}
            return items if isinstance(value, dict) else list(items.values())
    if _is_section(hint):
        example = next(iter(_parameters(hint)[0]), "name")
        raise ConfigError(f"{key} is a section. Set one of its keys, as in {key}.{example}=...")
    if any(targets_in(value, key)):
        return instantiate(value, key) if objects else check_targets(value, key)
    if hint in (str, str | None) and type(value) in (int, float):
        value = str(value)  # a column or file may be called 2024
    if isinstance(value, str) and Path in options:
        return paths.absolute(value)
    if (
        isinstance(value, str)
        and key.split(".")[-1] == "path"
        and paths.launch_folder() != Path.cwd()
    ):
        return str(paths.absolute(value))
    try:
        converted = msgspec.convert(value, hint)
        if hint is Any or not (isinstance(converted, float) and not math.isfinite(converted)):
            return converted
    except msgspec.ValidationError:
        pass
    except TypeError:  # an annotation that msgspec cannot check
        return value
    raise ConfigError(f"{key} must be {_in_words(hint)}, not {value!r}.")


def _is_union(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Union, types.UnionType)


def _is_section(hint: Any) -> bool:
    return isinstance(hint, type) and dataclasses.is_dataclass(hint)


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
        single, last = arguments[:-1], arguments[-1]
        if typing.get_origin(last) is list and typing.get_args(typing.get_args(last)[0]) == single:
            return f"{', or '.join(map(_in_words, single))}, or a list of these"
        return ", or ".join(map(_in_words, arguments))
    return _PLAIN.get(hint) or f"a {getattr(hint, '__name__', hint)}"
