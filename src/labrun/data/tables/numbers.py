"""Reading a column of numbers as people type them, and never guessing one."""

import math
import re
from typing import Any

import pandas as pd

from labrun.errors import DataError

LARGEST = 1e38  # scikit-learn's trees hold their inputs in single precision

_GAPS = {"na", "n/a", "n.a.", "nan", "#n/a", "null", "none", "-", "--", "–", "—", "?", "n.d.", "nd"}
_LOOK_ALIKES = str.maketrans("−–’\xa0\u202f\u2009０１２３４５６７８９．，－", "--'   0123456789.,-")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*\d)(\s*%| [A-Za-z°µΩÅ][\w°µ/·]*)")
_SPACED = re.compile(r"[-+]?\d{1,3}([ ']\d{3})+([.,]\d+)?")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def is_gap(cell: Any) -> bool:
    return cell.lower() in _GAPS if isinstance(cell, str) else bool(pd.isna(cell))


def read_numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """Return the column as floats, with NaN for a gap and for whatever is not one finite number."""
    cells = table[column]
    if cells.dtype.kind in "iuf":
        return cells.astype(float).where(cells.abs() < LARGEST)
    texts = _texts(cells)
    if not all(map(_PLAIN.fullmatch, texts.values())) or _may_be_grouped(texts):
        mark = _decimal_mark(table, column, texts)
        texts = {cell: as_plain(text, mark) for cell, text in texts.items()}
    values = {cell: float(text) for cell, text in texts.items() if _PLAIN.fullmatch(text)}
    numbers = pd.Series(
        [cell if type(cell) in (int, float) else values.get(cell, math.nan) for cell in cells],
        cells.index,
        float,
        column,
    )
    return numbers.where(numbers.abs() < LARGEST)


def as_plain(text: str, decimal_mark: str) -> str:
    """Rewrite a number with a decimal point and no thousands separators."""
    if _GROUPED[decimal_mark].fullmatch(text):
        text = text.replace("," if decimal_mark == "." else ".", "")
    return text.replace(",", ".")


def _texts(cells: pd.Series) -> dict[Any, str]:
    """Return each distinct cell that is not yet a number, less any unit that all of them have."""
    texts = {
        cell: str(cell).translate(_LOOK_ALIKES).removeprefix("'")
        for cell in set(cells)
        if type(cell) not in (int, float) and not is_gap(cell)
    }
    first = next(iter(texts.values()), "")
    if (match := _WITH_UNIT.fullmatch(first)) and all(t.endswith(match[2]) for t in texts.values()):
        texts = {cell: text.removesuffix(match[2]) for cell, text in texts.items()}
    return {
        cell: re.sub("[ ']", "", text) if _SPACED.fullmatch(text) else text
        for cell, text in texts.items()
    }


def _may_be_grouped(texts: dict[Any, str]) -> bool:
    dotted = [text for text in texts.values() if "." in text]
    return bool(dotted) and all(map(_GROUPED[","].fullmatch, dotted))


def _decimal_mark(table: pd.DataFrame, column: str, texts: dict[Any, str]) -> str:
    """`1,234` and `1.234` each have two readings: let the column decide, or else the table."""
    marks = _evident_marks(texts) or set().union(
        *(_evident_marks(_texts(cells.head(1000))) for _, cells in table.items())
    )
    if len(marks) == 1:
        return marks.pop()
    for cell, text in texts.items():
        if _GROUPED["."].fullmatch(text) and not _evident_marks({cell: text}):
            raise DataError(
                f"In row {(table[column] == cell).idxmax()} of {column!r}, {cell!r} may be "
                f"{text.replace(',', '')} or {text.replace(',', '.')}. Save the column without "
                "thousands separators, or with decimal points."
            )
    return "."


def _evident_marks(texts: dict[Any, str]) -> set[str]:
    marks = set()
    for text in texts.values():
        for mark, other in (".,", ",."):
            as_decimal = (
                mark in text and other not in text and _PLAIN.fullmatch(text.replace(",", "."))
            )
            only_grouped = _GROUPED[mark].fullmatch(text) and (
                mark in text or text.count(other) > 1
            )
            if only_grouped or (as_decimal and not _GROUPED[other].fullmatch(text)):
                marks.add(mark)
    return marks
