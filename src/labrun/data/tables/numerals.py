"""Numbers as people type them: with a unit or a `<`, and with either decimal mark."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from labrun.data.tables.headings import labels_the_row
from labrun.errors import DataError

_GAPS = {"na", "n/a", "n.a.", "nan", "#n/a", "null", "none", "-", "--", "–", "—", "?", "n.d.", "nd"}
_LOOK_ALIKES = str.maketrans(
    "−–’\xa0\u202f\u2009\u3000０１２３４５６７８９．，－％＜≤", "--'    0123456789.,-%<<"
)
_WORD = r"(?:[^\W\d_]|[%°℃˚$€£¥])[\w%°/·^()⁻.-]{0,15}"
_TYPED = re.compile(
    rf"'?(<=? ?)?([-+]?[0-9.](?:[0-9.,]|[ '][0-9]{{3}})*+(?:[eE][-+]?[0-9]+)?)"
    rf"( ?{_WORD}(?: {_WORD})?)?"
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[×x*·] ?10(?:\^\(?([-+]?\d+)\)?|([⁻⁺]?[⁰¹²³⁴-⁹]+))")
# In `2.1 ± 0.1 × 10⁻³`, the power may belong to the error alone, so that is not read.
_ERROR_BAR = re.compile(
    r"(?<=\d)(?: ?(?:±|\+/-) ?\d[\d.,]*+(?:[eE][-+]?\d+)?+(?! ?[×x*·])|\(\d\d?\))"
)
_PRICE = re.compile(r"^(-?)([$€£¥]) ?(.+)")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SPACED = re.compile(r"[-+]?\d{1,3}([ ']\d{3})+([.,]\d+)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_CELLS_SAMPLED = 1000


class Numeral(NamedTuple):
    digits: str
    unit: str = ""
    """As typed, with the space before it."""
    is_upper_limit: bool = False


def is_gap(cell: Any) -> bool:
    return cell.lower() in _GAPS if isinstance(cell, str) else bool(pd.isna(cell))


def numeral(cell: Any) -> Numeral | None:
    if not (match := _TYPED.fullmatch(_as_typed(str(cell).translate(_LOOK_ALIKES)))):
        return None
    digits = re.sub("[ ']", "", match[2]) if _SPACED.fullmatch(match[2]) else match[2]
    return Numeral(digits, match[3] or "", bool(match[1]))


def _as_typed(printed: str) -> str:
    """Rewrite the forms of print: `2.1 × 10⁻³`, `12.3 ± 0.3`, `3.905(2)` and `$47`."""
    text = _ERROR_BAR.sub("", printed, count=1)
    text = _POWER_OF_TEN.sub(lambda m: "e" + (m[1] or m[2]).translate(_SUPERSCRIPTS), text)
    return _PRICE.sub(r"\1\3 \2", text)


def to_float(digits: str, decimal_mark: str) -> float:
    if is_grouped(digits, decimal_mark):
        digits = digits.replace("," if decimal_mark == "." else ".", "")
    digits = digits.replace(",", ".")
    return float(digits if _PLAIN.fullmatch(digits) else "nan")


def is_grouped(digits: str, decimal_mark: str) -> bool:
    """Tell whether the digits have thousands separators, if this is the decimal mark."""
    return bool(_GROUPED[decimal_mark].fullmatch(digits))


def evident_mark(digits: str) -> str:
    """Return the decimal mark that these digits prove, or "". `1,234` proves neither."""
    for mark, other in (".,", ",."):
        if is_grouped(digits, mark) and (mark in digits or digits.count(other) > 1):
            return mark
        is_decimal = mark in digits and _PLAIN.fullmatch(digits.replace(",", "."))
        if is_decimal and not is_grouped(digits, other):
            return mark
    return ""


def decimal_mark(table: pd.DataFrame, name: str, typed: Iterable[str], earlier: str) -> str:
    """Let the column decide, or else the table's other numbers. "" means that nothing tells.

    `earlier` is the mark that the column had in training, where it had no thousands separators.
    """
    marks = {digits: evident_mark(digits) for digits in typed}
    own = set(marks.values()) - {""}
    unclear = [d for d, mark in marks.items() if not mark and any(is_grouped(d, m) for m in ".,")]
    if len(own) == 1:
        return own.pop()
    if not unclear:
        return "." if own else ""
    has_comma = any("," in digits for digits in unclear)
    shares = {} if own else _shares_of_marks(table.drop(columns=name))
    comma_separated = table.attrs.get("separator") == ","
    if own or len(shares) == 2:
        if not has_comma:
            return "."
    elif "." in shares:
        return "."
    elif "," in shares:
        # Reading 5.173 as 5173 takes more than a stray `1,2`, which may be a list.
        if has_comma or (shares[","] >= 0.5 and not comma_separated):
            return ","
        if comma_separated and shares[","] < 0.5:
            return "."
    elif (earlier == ",") == has_comma:
        return earlier or "."
    digits = next(digits for digits in unclear if ("," in digits) == has_comma)
    row = next(row for row, cell in table[name].items() if (numeral(cell) or [""])[0] == digits)
    raise DataError(
        f"In row {row} of {name!r}, {digits!r} may be {re.sub('[.,]', '', digits)} or "
        f"{digits.replace(',', '.')}. Save the column without thousands separators, or train "
        "with dataset.decimal=point or dataset.decimal=comma."
    )


def _shares_of_marks(table: pd.DataFrame) -> dict[str, float]:
    """Return, for each mark, the largest share of a numeric column's cells that prove it."""
    shares: dict[str, float] = {}
    for name, column in table.head(_CELLS_SAMPLED).items():
        cells = [numeral(cell) for cell in column if isinstance(cell, str) and not is_gap(cell)]
        marks = [evident_mark(cell.digits) for cell in cells if cell]
        if len(marks) > len(cells) / 2 and not labels_the_row(name):
            for mark in set(marks) - {""}:
                shares[mark] = max(marks.count(mark) / len(cells), shares.get(mark, 0))
    return shares
