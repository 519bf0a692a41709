"""Reading `key=value` words with Hydra's grammar."""

import contextlib
import functools
import itertools
import json
import math
import re
import shlex
from collections.abc import Iterable
from typing import Any

import yaml
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf

from labrun.errors import ConfigError

MAX_JOBS = 100_000

_KEY = re.compile(r"[+~]{0,2}[A-Za-z_][\w./@-]*")
_HYDRA_SYNTAX = re.compile(r"""[\[{'"]|(range|choice|glob|sort|shuffle|interval)\(""")


@functools.cache
def parse(word: str) -> Override:
    """Parse one override. What Hydra would want quoted, such as `Tc (K)`, is taken as text."""
    key, equals, value = word.partition("=")
    if not _KEY.fullmatch(key) or not (equals or key.startswith("~")):
        raise ConfigError(f"Cannot read {word!r}. Write key=value with no spaces, as in seed=7.")
    if re.match(r"\\\\|[A-Za-z]:\\", value):  # a Windows path, whose backslashes escape nothing
        choices = (_as_hydra_text(path) for path in re.split(r",(?=\\\\|[A-Za-z]:\\)", value))
        return parse(f"{key}={','.join(choices)}")
    try:
        return OverridesParser.create().parse_overrides([word])[0]
    except HydraException as error:
        if equals and not _HYDRA_SYNTAX.match(value):
            return parse(written(key, value))
        if value.startswith(("[", "{")):  # such as [T (K),P (MPa)] or {T (K):[300,900]}
            with contextlib.suppress(yaml.YAMLError):
                spaced = re.sub(r""":(?=([^'"]*['"][^'"]*['"])*[^'"]*$)""", ": ", value)
                return parse(written(key, OmegaConf.to_container(OmegaConf.create(spaced))))
        raise ConfigError(f"Cannot read {word!r}: {str(error).splitlines()[0]}") from error


def quoted(word: str) -> str:
    """Return the override with the quotation marks that Hydra needs, if it needs any."""
    return parse(word).input_line or word


def written(key: str, value: Any) -> str:
    """Return the override that sets `key` to exactly `value`."""
    return f"{key}={_as_hydra_text(value)}"


def is_plain_key(key: object) -> bool:
    return isinstance(key, str) and key.isascii() and key.isidentifier()


def words_of(line: str) -> list[str]:
    """Split a line of overrides as a shell would, but keep the backslashes of Windows paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError as error:
        raise ConfigError(f"Cannot read {line!r}: {error}.") from None


def key_of(word: str) -> str:
    return parse(word).key_or_group


def merged(*lists: Iterable[str]) -> list[str]:
    """Join lists of overrides; of two with one key, the later stays."""
    return list({key_of(word): word for words in lists for word in words}.values())


def choices_of(word: str, loader: ConfigLoader | None = None) -> list[str]:
    """Expand `seed=1,2` or `seed=range(1,3)` to one override a value. glob() needs the loader."""
    if not parse(word).is_sweep_override():
        return [quoted(word)]
    (override,) = OverridesParser.create(loader).parse_overrides([quoted(word)])
    key = override.get_key_element()
    if override.is_interval_sweep():
        raise ConfigError(f"{word} has no list of values. Write {key}=a,b,c or {key}=range(a,b).")
    values = itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
    return [f"{key}={value}" for value in values]


def grid(words: Iterable[str], loader: ConfigLoader) -> list[list[str]]:
    """Return a list of overrides for every combination of the swept values."""
    axes = [choices_of(word, loader) for word in words]
    if math.prod(map(len, axes)) > MAX_JOBS:
        raise ConfigError(f"A sweep is limited to {MAX_JOBS:,} jobs.")
    return [list(point) for point in itertools.product(*axes)]


def replacing(word: str) -> str:
    """Return an override that puts a list in a mapping's place, where Hydra would try to merge."""
    return f"{key_of(word)}={_as_interpolation(parse(word).value())}"


def _as_interpolation(value: Any) -> str:
    text = QuotedString(json.dumps(value, ensure_ascii=False), Quote.single).with_quotes()
    return QuotedString(f"${{oc.create:{text}}}", Quote.double).with_quotes()


def _as_hydra_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_hydra_text, value))}]"
    if isinstance(value, dict) and not all(map(is_plain_key, value)):
        return _as_interpolation(value)  # Hydra's grammar has no quoted keys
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
