"""Finding the rows that hold totals or statistics of other rows."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from labrun.data.tables.precision import rounding_error

_LABEL = re.compile(
    r"(\w+ )?((sub ?-?)?totals?|sum(me)?|means?|averages?|avg|median|min(imum)?|max(imum)?|count|"
    r"st(an)?d(ard)?\.? ?(dev(iation)?|err(or)?)?|stdev|s\.?d|sem|rsd|var(iance)?|range|"
    r"mittelwert|gesamt|moyenne|media|promedio|合[計计]|平均值?)\.?( value| \(.*\)| of .*)? ?[:=]?",
    re.IGNORECASE,
)
_STATISTICS: dict[str, Callable[[np.ndarray], Any]] = {
    "sum": np.nansum,
    "mean": np.nanmean,
    "sd": partial(np.nanstd, ddof=1),
    "population sd": np.nanstd,
    "min": np.nanmin,
    "max": np.nanmax,
    "median": np.nanmedian,
    "count": lambda column: np.isfinite(column).sum(),
}
_MOST_ROWS = 12
_FEWEST_SUMMED = 6  # the standards 1, 2, 3, 4 and 10 end in their sum


def summary_rows(table: pd.DataFrame, numbers: pd.DataFrame) -> dict[int, Any]:
    """Return the number and the first cell of each such row. `numbers` are the numeric columns."""
    values = numbers.to_numpy(float)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty columns
        found = _labelled(table, numbers)
        rest = np.setdiff1d(np.flatnonzero(np.isfinite(values).any(axis=1)), found)
        found += rest[len(rest) - _unlabelled(table.iloc[rest], values[rest]) :].tolist()
    return {table.index[i]: table.iloc[i].dropna().iloc[0] for i in sorted(found)}


def _labelled(table: pd.DataFrame, numbers: pd.DataFrame) -> list[int]:
    """`max` or `average` may also be a category, so a label alone is not always enough."""
    labels: dict[int, str] = {}
    untouched = np.ones(len(table), bool)
    for name, cells in table.items():
        first = cells[untouched].dropna()  # a label is the first cell of its row
        words = [cell for cell in set(first) if type(cell) is str and _is_label(cell)]
        labels |= dict.fromkeys(np.flatnonzero(untouched & cells.isin(words)).tolist(), name)
        if not (untouched := untouched & cells.isna().to_numpy()).any():
            break
    values = numbers.to_numpy(float)
    data = np.setdiff1d(np.flatnonzero(np.isfinite(values).any(axis=1)), list(labels))
    counts = {name: table[name].value_counts() for name in set(labels.values())}
    found = []
    for row, name in labels.items() if len(data) else ():
        uses = counts[name][table[name].iloc[row]]
        if (
            name in numbers
            or (uses == 1 and not data[0] < row < data[-1])
            or (uses < len(table) / 3 and _sums_up_its_block(values, row, labels))
        ):
            found.append(row)
    return found


def _is_label(text: str) -> bool:
    return len(text) < 40 and bool(_LABEL.fullmatch(text) or re.match(r"(?i)(sub)?total\b", text))


def _sums_up_its_block(values: np.ndarray, row: int, labels: dict[int, str]) -> bool:
    end = next((i for i in range(row, 0, -1) if i - 1 not in labels), 0)
    start = next((i for i in range(end, 0, -1) if i - 1 in labels), 0)
    return end - start > 1 and bool(_statistics_of(values[row], values[start:end]))


def _unlabelled(table: pd.DataFrame, values: np.ndarray) -> int:
    """Count the last rows that are statistics of the rows above them, beyond coincidence."""
    for count in range(min(_MOST_ROWS, len(values) - _FEWEST_SUMMED), 0, -1):
        body, tail = values[:-count], values[-count:]
        if all(_statistics_of(row, body) for row in tail):
            always_filled = table.iloc[:-count].notna().all()
            has_blanks = table.iloc[-count:].isna().loc[:, always_filled].any(axis="columns")
            if any(_is_no_sample(r, body, b) for r, b in zip(tail, has_blanks, strict=True)):
                return count
    return 0


def _statistics_of(row: np.ndarray, body: np.ndarray) -> set[str]:
    """Name the statistics that the row equals, to the digits shown, in each of its numbers."""
    shown = np.isfinite(row)
    cells = list(zip(body.T[shown], row[shown], strict=True))
    return {
        name
        for name, compute in _STATISTICS.items()
        if cells and all(abs(compute(column) - x) <= 1.01 * _error(x) for column, x in cells)
    }


def _error(number: float) -> float:
    """Return how far a number may have been rounded. 500 is not taken for 5 hundreds."""
    return min(rounding_error(np.array([number]))[0], max(abs(number) / 200, 0.5))


def _is_no_sample(row: np.ndarray, body: np.ndarray, has_blanks: bool) -> bool:
    """Ask for two signs: a design's centre point is the inputs' mean, and by chance a result's."""
    if not _statistics_of(row, body) & {"sum", "mean", "sd", "population sd"}:
        return False
    low, high = np.nanmin(body, axis=0), np.nanmax(body, axis=0)
    error = np.array([_error(number) for number in row])
    off_centre = abs(row - (low + high) / 2)
    is_outlier = off_centre > high - low
    is_precise = (error < (high - low) / 100) & (off_centre > error)
    has_more_digits = error < [np.nanmin(rounding_error(column)) / 50 for column in body.T]
    signs = is_outlier | is_precise
    is_odd = has_blanks or (is_outlier | (is_precise & has_more_digits)).any()
    return signs.sum() > (0 if is_odd else 1)
