"""Reading formulas. The amounts equal pymatgen's, but what it would silently misread is refused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from labrun.materials import alloys
from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.grades import GRADE, is_grade
from labrun.materials.spelling import (
    ACRONYM,
    AMBIGUOUS_DOT,
    NOT_ELEMENTS,
    UNKNOWN_AMOUNT,
    FormulaError,
    letter_case_hint,
    respell,
)

MAX_LENGTH = 1000
MAX_ELEMENTS = 30
MAX_AMOUNT = 1e12
MIN_AMOUNT = 1e-8

_EMPTY = {"", "nan", "NaN", "NA", "N/A", "n/a", "None", "-"}
_AMOUNT = r"(?:0*+\.\d++|(?:0|[1-9]\d*+)(?:\.\d++)?(?:e-\d++)?)?"
_SYMBOL = "|".join(sorted([*ATOMIC_NUMBERS, "D"], key=len, reverse=True))
_PLAIN = re.compile(rf"(?:\(*+(?:{_SYMBOL}){_AMOUNT}(?:\){_AMOUNT})*+)++", re.ASCII)
_TOKEN = re.compile(r"([A-Z][a-z]?|[()])([\d.e-]*)")
_MAY_BE_HYDRATE = re.compile(
    r"(?<![\d.])[1-9]\d*\.\d+\(?(?:[HD]2O|NH3)(?![\d.a-z])|O[1-9]\d*\.\d\d?[A-Z][a-z]?\d?O\d"
)
# Names that happen to spell out elements: YBCO is not YBCO, nor Bi2212 pure bismuth.
_ACRONYM = re.compile(
    r"(?:[A-Z]{4,}(?<!SCN)(?<!OCN)(?<!CNO)(?<!NCO)(?<!NCS)(?<!CNS)(?<!OOH)(?<!CHO)"
    r"|(?:[YPN]BCO|[BH][SB]CCO|BSCO|BKBO|BSCF)\d+|BFO|KNN|SBN|PVC|SS\d{3}"
    r"|(?:Y|Bi|Tl|Hg)[12][0-4][1-4]\d?)$"
)
# SIO2, NB3SN and CO3O4 parse as one-letter elements, but hardly anyone means that.
_TYPED_IN_CAPITALS = re.compile(r"^(?:[SNB]I|S[NB]|[PN]B|CU|IN)[\d.]*[OCNS]|^CO[\d.]*O[\d.]*$")


@dataclass(frozen=True)
class Reading:
    """How to read what a formula leaves open."""

    nominal: bool = False
    """Read `O7-δ` as `O7`."""
    final_y_is_yttrium: bool = False
    """Read a closing `OY` as two elements, as in a table with alphabetical formulas."""


def read_formula(typed: object, reading: Reading = Reading()) -> dict[int, float]:
    """Return the amount of each element, by atomic number, in the order written."""
    if not isinstance(typed, str):
        is_gap = typed is None or typed != typed
        raise FormulaError("the formula is empty" if is_gap else NOT_ELEMENTS)
    if len(typed) > MAX_LENGTH:
        raise FormulaError(f"the formula is longer than {MAX_LENGTH} characters")
    if _PLAIN.fullmatch(typed):
        return _read_atoms(typed, reading)
    text, unit = alloys.without_unit(typed)
    if shares := alloys.read_alloy(text):
        return shares if unit == "atoms" else alloys.as_atoms(shares)
    if unit == "weight" and text not in _EMPTY:
        return alloys.as_atoms(_read_weights(text, reading))
    return _read_atoms(text, reading)


def _read_weights(typed: str, reading: Reading) -> dict[int, float]:
    """Read `Sn63Pb37`, or `CuZn37`, whose first element is the balance."""
    text = respell(typed, reading.nominal)
    if not _PLAIN.fullmatch(text):
        raise FormulaError(_why_not_plain(text))
    weights, bare = _amounts(text), re.findall(r"[A-Z][a-z]?+(?![\d.])", text)
    if bare and len(weights) > 1:
        if shares := alloys.read_alloy(re.sub(r"^[A-Z][a-z]?+(?=[A-Z])", r"\g<0>bal", text)):
            return shares
        raise FormulaError("an element has no amount by weight")
    if is_grade(text) and abs(sum(weights.values()) - 100) > 1:
        raise FormulaError(GRADE)
    return weights


def _read_atoms(typed: str, reading: Reading) -> dict[int, float]:
    if typed.strip() in _EMPTY:
        raise FormulaError("the formula is empty")
    text = typed
    if "(" in text or ")" in text or not _PLAIN.fullmatch(text):
        text = respell(typed, reading.nominal)
        if not _PLAIN.fullmatch(text):
            raise FormulaError(_why_not_plain(text))
    if _ACRONYM.match(text):
        raise FormulaError(ACRONYM)
    if is_grade(text):
        raise FormulaError(GRADE)
    if text.isupper() and _TYPED_IN_CAPITALS.search(text) and letter_case_hint(text) != text:
        raise FormulaError(_about_letter_case(text))
    if "." in text and _MAY_BE_HYDRATE.search(text):
        raise FormulaError(AMBIGUOUS_DOT)
    if text.endswith("OY") and not reading.final_y_is_yttrium:
        raise FormulaError(UNKNOWN_AMOUNT)
    return _amounts(text)


def _amounts(text: str) -> dict[int, float]:
    groups: list[list[tuple[str, float]]] = [[]]
    # The whole formula is one more bracket, so that its repeated elements are summed too.
    for token, digits in [*_TOKEN.findall(text), (")", "")]:
        amount = float(digits) if digits else 1.0
        if token == "(":
            groups.append([])
        elif token != ")":
            groups[-1].append((token, amount))
        else:
            by_symbol: dict[str, float] = {}
            for symbol, count in groups.pop():
                by_symbol[symbol] = by_symbol.get(symbol, 0.0) + count * amount
            if groups:
                groups[-1] += by_symbol.items()
    if "D" in by_symbol:
        by_symbol["H"] = by_symbol.get("H", 0.0) + by_symbol.pop("D")
    amounts = {ATOMIC_NUMBERS[symbol]: n for symbol, n in by_symbol.items() if n >= MIN_AMOUNT}
    if not amounts:
        raise FormulaError("every amount is zero")
    if len(amounts) > MAX_ELEMENTS:
        raise FormulaError(f"it has more than {MAX_ELEMENTS} elements")
    if max(amounts.values()) > MAX_AMOUNT:
        raise FormulaError("an amount is out of range")
    return amounts


def _about_letter_case(text: str) -> str:
    return f"letter case carries meaning in a formula (is it {letter_case_hint(text)}?)"


def _why_not_plain(text: str) -> str:
    if re.search(r"\d\.\d+\.\d+\(?[HD]2O", text):
        return AMBIGUOUS_DOT
    if re.search(r"[A-Za-z)]0\d", text):
        return "an amount starts with 0, which may be meant as the letter O"
    if stray := re.search(r"[^A-Za-z0-9.()]", text):
        return f"it holds the character {stray[0]!r}"
    if re.fullmatch(r"[A-Z]{3,}", text):
        return ACRONYM
    if (hint := letter_case_hint(text)) and hint != text and re.search(r"\d|^.{1,4}$", text):
        return _about_letter_case(text)
    symbols = re.findall(r"[A-Z][a-z]*|[a-z]+", text)
    unknown = [symbol for symbol in symbols if symbol not in ATOMIC_NUMBERS and symbol != "D"]
    if unknown and unknown[0].istitle() and len(unknown[0]) <= 2:
        return f"{unknown[0]} is not an element"
    return "an amount is malformed" if symbols and not unknown else NOT_ELEMENTS


@dataclass(frozen=True)
class Compositions:
    """Many formulas, read. `problems` holds the reason for each position that was refused."""

    amounts: list[dict[int, float]]
    problems: dict[int, str]

    @classmethod
    def read(cls, formulas: Iterable[object], reading: Reading) -> "Compositions":
        compositions = cls([], {})
        for position, formula in enumerate(formulas):
            try:
                compositions.amounts.append(read_formula(formula, reading))
            except FormulaError as error:
                compositions.amounts.append({})
                compositions.problems[position] = str(error)
        return compositions

    def by_element_count(self, size: int) -> Iterator[tuple[list[int], np.ndarray, np.ndarray]]:
        """Yield positions, atomic numbers and amounts as rectangles of at most `size` rows."""
        groups = defaultdict(list)
        for position, amounts in enumerate(self.amounts):
            if amounts:
                groups[len(amounts)].append(position)
        for group in groups.values():
            for start in range(0, len(group), size):
                positions = group[start : start + size]
                rows = [self.amounts[position] for position in positions]
                numbers = np.array([[*row] for row in rows])
                yield positions, numbers, np.array([[*row.values()] for row in rows])
