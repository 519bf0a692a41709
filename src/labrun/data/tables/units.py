"""Comparing and converting units. pint is imported only when two of them differ."""

import functools
import re
import unicodedata
from typing import Any

import numpy as np

COMMON = re.compile(
    r"(wt|at|mol|vol)?[. ]?%|°[CF]?|[℃Å]|m?K|[mkMG]?Pa|[nµμumc]m|[mk]?eV|[mk]g|m[lL]|[kMG]?Hz"
    r"|min|hrs?|h|m?s|m?bar|[kp]si|pp[mb]|rpm|days?|[$€£¥]"
)
"""Units that cannot be taken for part of a name, as the L of 316L can."""

_LATEX = {r"^\circ": "°", r"\mu": "µ", r"\Omega": "Ω", "$": "", "{": "", "}": ""}
_DEGREES = {"C": "°C", "oC": "°C", "degC": "°C", "F": "°F", "°K": "K"}


def convert(values: np.ndarray, unit: str, wanted: str) -> np.ndarray | None:
    """Return the values in the wanted unit, or None if they cannot be."""
    unit, wanted = _spelling(unit), _spelling(wanted)
    if unit.replace(" ", "") == wanted.replace(" ", "") or (unit == "%" and "%" in wanted):
        return values
    source, goal = _parse(unit), _parse(wanted)
    registry = _registry()
    # Root units keep the radian, so that rpm is not turned into Hz with a factor of 2π.
    if None in (source, goal) or len({registry.get_root_units(u)[1] for u in (source, goal)}) > 1:
        # Where it cannot mean another size, case is a slip: `k` for K, or `mpa`.
        return values if unit.casefold() == wanted.casefold() else None
    converted = registry.Quantity(values, source).m_as(goal)
    return np.array([float(f"{value:.13g}") for value in converted])


def is_unit(text: str) -> bool:
    return _parse(_spelling(text)) is not None


def _spelling(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("˚", "°"))
    for typed, meant in (_LATEX | {"−": "-", "° ": "°", "deg ": "deg"}).items():
        unit = unit.replace(typed, meant)
    return _DEGREES.get(unit, re.sub(r"(?<=[^\W\d])(-?\d)\b", r"^\1", unit))


@functools.lru_cache(1000)
def _parse(unit: str) -> Any:
    if not unit or re.search(r"\*\*|[\d)]\s*\^", unit):  # a tower of powers would never finish
        return None
    try:
        return _registry().parse_units(unit)
    except Exception:  # pint lets the errors of its tokenizer and of its arithmetic through
        return None


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
