"""Finding the rows that hold totals or statistics of other rows."""

import re
import warnings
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
_MOST_ROWS = 12
_FEWEST_SUMMED = 3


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
    labels, untouched = {}, np.ones(len(table), bool)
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
    row, body = row[shown], body[:, shown]
    tolerance = np.array([rounding_error(value[None])[0] for value in row]) * 1.01
    tolerance = np.minimum(tolerance, np.maximum(abs(row) * 0.005, np.minimum(tolerance, 0.5)))
    statistics = {
        "sum": lambda column: np.nansum(column),
        "mean": np.nanmean,
        "sd": lambda column: np.nanstd(column, ddof=1),
        "population sd": np.nanstd,
        "min": np.nanmin,
        "max": np.nanmax,
        "median": np.nanmedian,
        "count": lambda column: np.isfinite(column).sum(),
    }
    return {
        name
        for name, compute in statistics.items()
        if len(row) and all(abs(compute(c) - x) <= t for c, x, t in zip(body.T, row, tolerance))  # noqa: B905
    }


def _is_no_sample(row: np.ndarray, body: np.ndarray, has_blanks: bool) -> bool:
    """A design's centre point equals the mean of the inputs, and by chance that of a result."""
    if not _statistics_of(row, body) & {"sum", "mean", "sd", "population sd"}:
        return False
    low, high, error = (
        np.nanmin(body, 0),
        np.nanmax(body, 0),
        [rounding_error(x[None])[0] for x in row],
    )
    # A match tells if the number is precise, and not merely the middle of the range.
    beyond = (row > high + (high - low) / 2) | (row < low - (high - low) / 2)
    tells = beyond | (
        (np.array(error) < (high - low) / 100) & (abs(row - (low + high) / 2) > error)
    )
    finer = np.array(error) < [np.nanmin(rounding_error(column)) / 50 for column in body.T]
    return tells.sum() + (tells.any() and (has_blanks or (tells & (finer | beyond)).any())) > 1
