"""Reading a column of numbers, and reading later ones the same way."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from labrun.data.tables import units
from labrun.data.tables.columns import without_unit
from labrun.data.tables.numerals import (
    Numeral,
    decimal_mark,
    evident_mark,
    is_grouped,
    numeral,
    to_float,
)
from labrun.data.tables.numerals import is_gap as is_gap
from labrun.errors import DataError

LARGEST = 1e38  # scikit-learn's trees hold their inputs in single precision
BELOW_LIMIT = re.compile(
    r"(<|below) ?(l\.?o\.?[dq]|m?d\.?l|detection( limit)?)\.?|b\.?d\.?l\.?", re.I
)

_NINES = [10**digits - 1 + tail for digits in range(3, 10) for tail in (0, 0.9, 0.99, 0.999)]
_MARKERS = [*_NINES, *np.negative(_NINES), -99, -99.9, -99.99, -999.25]


@dataclass(frozen=True)
class NumberFormat:
    """How a column was read in training. Stored models name this class and hold its fields."""

    decimal_mark: str = ""
    has_thousands: bool = False
    unit: str | None = None
    """Empty if there is no unit, and None if that is not yet decided."""
    gap_markers: list[float] = field(default_factory=list)
    extremes: list[float] = field(default_factory=list)
    """The least and the greatest value, against which a new marker is judged."""


@dataclass(frozen=True)
class Measurements:
    values: pd.Series
    """NaN for a gap and for a cell that cannot be read. `<0.01` is half its limit."""
    faults: pd.Series
    """Why each cell that cannot be read cannot, as in "is not one number"."""
    below_limit: pd.Series
    format: NumberFormat


def read_numbers(table: pd.DataFrame, column: str) -> pd.Series:
    """Return the column as floats, with NaN for whatever is not one number. 999 is 999."""
    read = read_measurements(table, column, with_markers=False)
    return read.values.mask(read.below_limit)


def read_measurements(
    table: pd.DataFrame, name: str, earlier: NumberFormat | None = None, with_markers: bool = True
) -> Measurements:
    """Read a column, in the unit of an earlier one if its format is given."""
    codes, distinct = pd.factorize(table[name].astype(object).to_numpy())
    gaps = np.array([is_gap(cell) for cell in distinct], bool)
    typed, numerals, style = _parse(table, name, np.where(gaps, np.nan, distinct), earlier)
    typed[~(abs(typed) < LARGEST)] = np.nan
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    if style.unit is None:
        style = replace(style, unit=_unit(name, numerals, counts * np.isfinite(typed)))
    values = _in_unit(typed, numerals, name, style.unit or "")

    if with_markers:
        markers = _gap_markers(typed, values, style)
        gaps |= np.isin(typed, markers)
        values[gaps] = np.nan
        known = [*style.extremes, *values[np.isfinite(values)]]
        extremes = [float(min(known)), float(max(known))] if known else []
        style = replace(style, gap_markers=markers, extremes=extremes)
    below = np.zeros(len(distinct), bool)
    below[[i for i, cell in numerals.items() if cell.is_upper_limit]] = True
    values[below] = np.where(values[below] > 0, values[below] / 2, np.nan)
    for i in np.flatnonzero(np.isnan(typed) & ~gaps):
        if BELOW_LIMIT.fullmatch(str(distinct[i])):
            values[i], below[i] = 0, True

    other_unit = f"cannot be converted to {style.unit}" if style.unit else "has a unit of its own"
    faults = np.where(np.isfinite(typed) & ~below, other_unit, "is not one number").astype(object)
    faults[gaps | np.isfinite(values)] = None

    def by_row(array: np.ndarray, for_gap: object) -> pd.Series:
        return pd.Series(np.append(array, np.array([for_gap]))[codes], table.index, name=name)

    return Measurements(
        by_row(values, np.nan), by_row(faults, None).dropna(), by_row(below, False), style
    )


def _parse(
    table: pd.DataFrame, name: str, cells: np.ndarray, earlier: NumberFormat | None
) -> tuple[np.ndarray, dict[int, Numeral], NumberFormat]:
    """Return the numbers as typed, the cells that needed parsing, and the decimal mark."""
    style, texts = earlier or NumberFormat(), [cell for cell in cells if type(cell) is str]
    if set(map(type, cells)) <= {int, float, str} and (plain := _plain(cells, texts)):
        return plain[0], {}, replace(style, decimal_mark=style.decimal_mark or plain[1])
    typed = np.array([cell if type(cell) in (int, float) else np.nan for cell in cells], float)
    numerals = {i: n for i in np.flatnonzero(np.isnan(typed)).tolist() if (n := numeral(cells[i]))}
    digits = [cell.digits for cell in numerals.values()]
    if style.has_thousands and not any(map(evident_mark, digits)):
        mark = style.decimal_mark
    else:
        mark = decimal_mark(table, name, digits, style.decimal_mark)
    typed[list(numerals)] = [to_float(text, mark or ".") for text in digits]
    if mark and not style.decimal_mark:
        grouped = any(is_grouped(text, mark) for text in digits)
        style = replace(style, decimal_mark=mark, has_thousands=grouped)
    return typed, numerals, style


def _plain(cells: np.ndarray, texts: list[str]) -> tuple[np.ndarray, str] | None:
    """Read quickly a column that has nothing but bare numbers with one evident decimal mark."""
    characters = "".join(texts)
    mark = "".join(each for each in ".," if each in characters)
    if len(mark) > 1 or "_" in characters:  # Python would read 1_0
        return None
    if mark and not any(evident_mark(text) == mark for text in texts):
        return None
    if mark == ",":
        cells = np.array([c.replace(",", ".") if type(c) is str else c for c in cells], object)
    try:
        return cells.astype(float), mark
    except ValueError:
        return None


def _unit(heading: str, numerals: dict[int, Numeral], counts: np.ndarray) -> str:
    """Return the heading's unit, or else the commonest one if most cells have a unit."""
    stated, seen = without_unit(heading)[1], Counter[str]()
    for i, cell in numerals.items():
        if cell.unit.startswith(" ") or units.COMMON.fullmatch(cell.unit):
            seen[cell.unit.strip()] += counts[i]
    if seen.total() <= counts.sum() / 2 or stated in seen or (stated and units.is_unit(stated)):
        return stated
    commonest = seen.most_common(1)[0][0]
    if commonest == "%" and "%" in stated:
        return stated
    return commonest if len(seen) == 1 or units.is_unit(commonest) else stated


def _in_unit(
    typed: np.ndarray, numerals: dict[int, Numeral], heading: str, wanted: str
) -> np.ndarray:
    values, stated = typed.copy(), without_unit(heading)[1]
    with_unit: dict[str, list[int]] = {}
    for i, cell in numerals.items():
        if cell.unit:
            with_unit.setdefault(cell.unit.strip(), []).append(i)
    bare = np.isfinite(typed)
    for unit, positions in with_unit.items():
        converted = units.convert(typed[positions], unit, wanted) if wanted else None
        values[positions], bare[positions] = np.nan if converted is None else converted, False
    if stated and wanted and stated != wanted and bare.any():
        converted = units.convert(typed[bare], stated, wanted)
        if converted is None and not with_unit:
            raise DataError(f"{heading!r} cannot be converted to {wanted}. Use one unit.")
        values[bare] = np.nan if converted is None else converted
    return values


def _gap_markers(typed: np.ndarray, values: np.ndarray, style: NumberFormat) -> list[float]:
    """Find numbers such as -999 and 9999 that lie further from the others than those spread."""
    suspect, markers = np.isin(typed, _MARKERS), set(style.gap_markers)
    others = np.array([*style.extremes, *values[~suspect & np.isfinite(values)]])
    if len(others) > 1:
        low, high = others.min(), others.max()
        for marker, value in zip(typed[suspect], values[suspect], strict=True):
            if max(low - value, value - high) > high - low or (marker <= -999 and value < 0 <= low):
                markers.add(float(marker))
    return sorted(markers)
