"""Telling the columns of a composition from others that are headed by an element's symbol."""

import itertools
import re
import unicodedata
from dataclasses import replace

import pandas as pd

from labrun.data.alloy import ElementAmount, is_balance
from labrun.data.tables.numbers import Measurements
from labrun.materials.alloys import UNITS, Amounts, amounts_named
from labrun.materials.elements import ATOMIC_NUMBERS

_UNIT = "|".join([*UNITS.values(), r"%|(?i:wt|ppm|pct|frac(?:tion)?|content)"])
_HEADING = re.compile(
    rf"(?P<before>(?:{_UNIT}|[xw](?=[_(]))[\s_(]*)?(?P<symbol>[A-Za-z]{{1,2}})\)?"
    rf"(?P<after>[\s_,/]*[(\[]?\s*(?:{_UNIT})\s*[)\]]?){{0,2}}"
)
# Symbols that also stand for pressure, volume, the Reynolds number, a critical temperature and so
# on, each with the most per cent that is usual for it as an addition to an alloy.
_DOUBTFUL = {
    **dict.fromkeys(["H", "N", "O", "P", "S", "B"], 1),
    **dict.fromkeys(["C", "V", "Y", "Re"], 8),
    "W": 20,
    **dict.fromkeys(["F", "I", "K", "U", "Pr", "Ra", "Tc", "Ts", "Tm", "Tb", "Th", "No", "Pa"], 0),
    **dict.fromkeys(["Db", "Ds", "Es", "Hs", "Cm", "Cf", "Fr", "Ar", "At", "Cd", "Cl", "Rf"], 0),
}
_MOST_LEFT_OUT = 2


def element_columns(
    table: pd.DataFrame, names: list[str], read: dict[str, Measurements], amounts: Amounts | None
) -> tuple[list[ElementAmount], list[str]]:
    """Return a composition's columns among the names, and those that only ever say `bal.`"""
    found: dict[str, ElementAmount] = {}
    bare, shares, bases = [], {}, []
    for name, match in _headed_by_symbols(names).items():
        symbol = match["symbol"].capitalize()
        if symbol in _symbols(found):
            continue
        unit = f"{match['before'] or ''} {match['after'] or ''}".lower()
        percent = 1e-4 if "ppm" in unit else 100 if re.match(r"[xw]|.*frac", unit) else 1
        percent = 1 if "%" in match.string or unit.startswith("wt") else percent
        cells, rest = table[name], is_balance(table[name])
        values = read[name].values if name in read else pd.to_numeric(cells, errors="coerce")
        if rest.any() and rest[cells.notna()].all():
            bases.append(name)
        elif (
            not (name in read or rest.any())
            or values.median() < 0
            or values.median() > 100 / percent
        ):
            continue
        else:
            shares[name] = values.fillna(0) * percent
        found[name] = ElementAmount(name, symbol=symbol, percent=percent)
        if name in read:
            found[name] = replace(found[name], format=read[name].format)
        if not (match["before"] or match["after"] or rest.any()):
            bare.append(name)
    doubtful = [name for name in bare if found[name].symbol in _DOUBTFUL]
    columns = pd.DataFrame(shares)
    whole = _summing_to_a_whole(columns, doubtful)
    if not whole and len(found) - len(doubtful) < 2:
        return [], []
    has_units = not set(bare).difference(doubtful)
    chosen = whole or [
        name
        for name in columns
        if name not in doubtful
        or (not has_units and columns[name].quantile(0.9) <= _DOUBTFUL[found[name].symbol] > 0)
    ]
    has_rest = any(is_balance(table[name]).any() for name in chosen)
    base = found[bases[0]].symbol if bases and not has_rest else None
    if not (whole or base or has_rest) and _is_steel({found[n].symbol: columns[n] for n in chosen}):
        base = "Fe"
    named = next(filter(None, map(amounts_named, [*chosen, *bases])), None)
    by_weight = base or has_rest or any(name.startswith(("w_", "w(")) for name in chosen)
    amounts = amounts or named or ("weight" if by_weight else "atoms")
    kept = chosen if base else [*chosen, *bases]
    return [replace(found[name], amounts=amounts, base=base) for name in kept], bases[: bool(base)]


def _headed_by_symbols(names: list[str]) -> dict[str, re.Match[str]]:
    """`CO` is no cobalt, unless several headings such as `FE` or `mn` show that case is ignored."""
    matches = {name: _HEADING.fullmatch(unicodedata.normalize("NFKC", name)) for name in names}
    typed = {m["symbol"] for m in matches.values() if m}
    miscased = {symbol.capitalize() for symbol in typed - ATOMIC_NUMBERS.keys()}
    spell = str.capitalize if len(miscased & ATOMIC_NUMBERS.keys() - _DOUBTFUL.keys()) > 1 else str
    return {name: m for name, m in matches.items() if m and spell(m["symbol"]) in ATOMIC_NUMBERS}


def _symbols(found: dict[str, ElementAmount]) -> set[str]:
    return {element.symbol for element in found.values()}


def _summing_to_a_whole(shares: pd.DataFrame, doubtful: list[str]) -> list[str]:
    """Return the most columns that sum to 1 or to 100 in nearly every row."""
    choices = (itertools.combinations(doubtful, count) for count in range(_MOST_LEFT_OUT + 1))
    sums = shares.sum(axis="columns")
    for left_out in itertools.chain(*choices):
        rest = sums - shares[list(left_out)].sum(axis="columns")
        is_whole = any((abs(rest / whole - 1) < 0.015).mean() >= 0.9 for whole in (1, 100))
        if is_whole and shares.shape[1] - len(left_out) >= 2:
            return [name for name in shares if name not in left_out]
    return []


def _is_steel(shares: dict[str, pd.Series]) -> bool:
    """Tables of steels list carbon and the other additions, and leave out the iron."""
    lists_additions = "C" in shares and "Fe" not in shares and shares.keys() & {"Mn", "Cr", "Si"}
    return bool(lists_additions) and pd.DataFrame(shares).sum(axis="columns").quantile(0.9) < 55
