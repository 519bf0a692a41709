"""Alloys as metallurgists write them: in per cent, by weight, and with one element as the rest."""

import re
import unicodedata
from typing import Literal

from labrun.materials.elements import ATOMIC_NUMBERS, ELEMENTS
from labrun.materials.spelling import FormulaError

Amounts = Literal["atoms", "weight"]

BALANCE = r"(?i:bal(?:ance)?|rem(?:ainder)?|rest)\.?"


def _unit(short: str, long: str) -> str:
    percent = r"(?:%|pct|per ?cent|frac(?:tion)?s?)"
    return (
        rf"(?i:(?:{short}|{long})[.\s_-]*{percent}\.?|%\s*(?:by )?(?:{short}|{long})\.?(?![a-z]))"
    )


UNITS: dict[Amounts, str] = {
    "weight": _unit("wt|w/w|gew", "weight|mass"),
    "atoms": _unit("(?<![a-z]{3})at|mol", "atom|atomic|mole|molar"),
}
_MARKS = {"weight": "wt%", "atoms": "at%"}
_UNITS = {amounts: re.compile(rf"[(\[]?\s*{unit}\s*[)\]]?") for amounts, unit in UNITS.items()}

_SYMBOL = "|".join(sorted(ATOMIC_NUMBERS, key=len, reverse=True))
_AMOUNT = r"(?:\d+(?:\.\d+)?|\.\d+)"
_DASHED = re.compile(rf"(?:{_SYMBOL})(?:-{_AMOUNT}(?:{_SYMBOL}))+")
_AMOUNT_FIRST = re.compile(rf"({_AMOUNT}|\*)({_SYMBOL})")
_AMOUNT_LAST = re.compile(rf"({_SYMBOL})({_AMOUNT}|\*)")
_MAY_BE_ALLOY = re.compile(r"[-−–—‐‑]|(?i:bal|rem|rest)")
_MASSES = {element.Z: float(element.atomic_mass) for element in ELEMENTS}


def amounts_named(text: str) -> Amounts | None:
    """Say what a heading such as `Composition (wt%)`, or a formula, calls its amounts."""
    text = unicodedata.normalize("NFKC", text)
    if re.search(r"(?i)(?<![a-z])wt(?![a-z])|by (weight|mass)", text):
        return "weight"
    return next((amounts for amounts, unit in _UNITS.items() if unit.search(text)), None)


def marked(cell: object, amounts: Amounts) -> object:
    """Add the unit to a formula that has none."""
    is_bare = isinstance(cell, str) and cell.strip() and "%" not in cell
    return f"{cell} {_MARKS[amounts]}" if is_bare else cell


def without_unit(text: str) -> tuple[str, Amounts | None]:
    found = [amounts for amounts, unit in _UNITS.items() if "%" in text and unit.search(text)]
    if len(found) > 1:
        raise FormulaError("it mixes per cent by weight and by atoms")
    return (_UNITS[found[0]].sub("", text).strip(), found[0]) if found else (text, None)


def read_alloy(typed: str) -> dict[int, float] | None:
    """Return the percentages in `Ti-6Al-4V` or `Fe bal. Cr 18 Ni 8`, and None for other text."""
    if not _MAY_BE_ALLOY.search(typed):
        return None
    text = re.sub(r"(?<=\d),(?=\d+(?![\d.]))", ".", unicodedata.normalize("NFKC", typed))
    text = re.sub(r"[\s%]", "", re.sub("[−–—‐‑]", "-", text))
    text = "*" + text if _DASHED.fullmatch(text) else re.sub(BALANCE, "*", text.replace("*", "?"))
    if text.count("*") != 1 or re.search(r"\d-\.?\d", text):  # 17-19 is a range
        return None
    text = re.sub(r"[-,;:=()]", "", text)
    if not _AMOUNT_FIRST.sub("", text):
        parts = [(symbol, amount) for amount, symbol in _AMOUNT_FIRST.findall(text)]
    elif not _AMOUNT_LAST.sub("", text):
        parts = _AMOUNT_LAST.findall(text)
    elif (base := re.fullmatch(rf"(.*)({_SYMBOL})\*", text)) and not _AMOUNT_FIRST.sub("", base[1]):
        return read_alloy(f"bal{base[2]}{base[1]}")
    else:
        return None
    if len(dict(parts)) < len(parts):
        raise FormulaError("an element is named twice")
    rest = 100 - sum(float(amount) for _, amount in parts if amount != "*")
    if rest <= 0:
        raise FormulaError("the additions sum to 100% or more")
    shares = {ATOMIC_NUMBERS[symbol]: rest if n == "*" else float(n) for symbol, n in parts}
    return {number: share for number, share in shares.items() if share}


def as_atoms(weights: dict[int, float]) -> dict[int, float]:
    """Convert amounts by weight to atomic per cent."""
    moles = {number: weight / _MASSES[number] for number, weight in weights.items()}
    total = sum(moles.values())
    return {number: 100 * amount / total for number, amount in moles.items()}
