"""Reading `key=value` words with Hydra's grammar."""

import functools
import itertools
import math
import re
from collections.abc import Iterable
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from labrun.config import catalog
from labrun.errors import ConfigError, suggest

MAX_JOBS = 100_000

_KEY = re.compile(r"[+~]{0,2}[A-Za-z_][\w./@-]*")
_HYDRA_SYNTAX = re.compile(r"""[\[{'"]|(range|choice|glob|sort|shuffle|interval)\(""")


@functools.cache
def parse(word: str) -> Override:
    """Parse one override. What Hydra would want quoted, such as `Tc (K)`, is taken as text."""
    key, equals, value = word.partition("=")
    if not _KEY.fullmatch(key) or not (equals or key.startswith("~")):
        raise ConfigError(f"Cannot read {word!r}. Write key=value with no spaces, as in seed=7.")
    try:
        return OverridesParser.create().parse_overrides([word])[0]
    except HydraException as error:
        if not equals or _HYDRA_SYNTAX.match(value):
            reason = str(error).splitlines()[0]
            raise ConfigError(f"Cannot read {word!r}: {reason}") from error
        return parse(written(key, value))


def written(key: str, value: Any) -> str:
    """Return the override that sets `key` to exactly `value`."""
    return f"{key}={_as_hydra_text(value)}"


def key_of(word: str) -> str:
    return parse(word).key_or_group


def merged(*lists: Iterable[str]) -> list[str]:
    """Join lists of overrides; of two with one key, the later stays."""
    return list({key_of(word): word for words in lists for word in words}.values())


def choices_of(word: str) -> list[str]:
    """Expand `seed=1,2` or `seed=range(1,3)` to one override a value."""
    override = parse(word)
    if not override.is_sweep_override():
        return [word]
    key = override.key_or_group
    if override.is_interval_sweep():
        raise ConfigError(f"{word} has no list of values. Write {key}=a,b,c or {key}=range(a,b).")
    if override.is_range_sweep() or (override.is_choice_sweep() and "glob(" not in word):
        return [
            f"{key}={value}"
            for value in itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
        ]
    options = catalog.groups().get(key)
    if options is None:
        raise ConfigError(f"glob() needs a config group. {suggest(key, catalog.groups())}")
    return [f"{key}={name}" for name in override._value.filter(list(options))]  # type: ignore[union-attr]


def grid(words: Iterable[str]) -> list[list[str]]:
    """Return a list of overrides for every combination of the swept values."""
    axes = [choices_of(word) for word in words]
    if math.prod(map(len, axes)) > MAX_JOBS:
        raise ConfigError(f"A sweep is limited to {MAX_JOBS:,} jobs.")
    return [list(point) for point in itertools.product(*axes)]


def _as_hydra_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_hydra_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_as_hydra_text(item)}" for key, item in value.items()) + "}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if not isinstance(value, str):
        return str(value)
    reserved = value.lower() in ("null", "true", "false", "nan", "inf")
    if re.fullmatch(r"[A-Za-z_/][\w./-]*", value, re.ASCII) and not reserved:
        return value
    # The backslash keeps a user's `${...}` from being read as an interpolation.
    escaped = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    return QuotedString(escaped, Quote.single).with_quotes()
