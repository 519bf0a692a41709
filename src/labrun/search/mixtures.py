"""Columns that sum to a constant."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

_USUAL_TOTALS = (1, 100)
_ROUNDING = 0.021  # of the total: how far sums of rounded shares may be from it
_FEWEST_ROWS, _FEWEST_ROWS_OF_ODD_TOTAL = 2, 5
_MOST_COLUMNS_COMBINED = 10


@dataclass(frozen=True)
class Mixture:
    names: list[str]
    total: float

    def holds(self, table: pd.DataFrame) -> np.ndarray:
        sums = table[self.names].to_numpy(float).sum(axis=1)
        return abs(sums - self.total) <= _ROUNDING * self.total


def find_mixtures(numbers: pd.DataFrame) -> list[Mixture]:
    """Return disjoint sets of columns that plainly have one sum in every row.

    A gap counts as 0. If that gives no sum, it may be a share that nobody wrote down.
    """
    table = numbers.dropna(how="all")
    mixtures = _constant_sums(table.fillna(0))
    if mixtures or table.notna().all(axis=None):
        return mixtures
    complete = table.loc[:, table.notna().mean() > 0.5].dropna()
    return _constant_sums(complete) if len(complete) > len(table) / 2 else []


def _constant_sums(numbers: pd.DataFrame) -> list[Mixture]:
    table = numbers.drop_duplicates().loc[:, (numbers >= 0).all()]
    if len(table) < _FEWEST_ROWS:
        return []
    rows, found = table.to_numpy(float)[:1_000], []
    spans = np.ptp(rows, axis=0)
    for columns in _subsets(rows):
        sums = rows[:, columns].sum(axis=1)
        total = float(f"{np.median(sums):.6g}")
        usual = [each for each in _USUAL_TOTALS if abs(sums - each).max() <= _ROUNDING * each]
        is_odd = not usual and len(rows) >= _FEWEST_ROWS_OF_ODD_TOTAL and spans[columns].all()
        # The sum must vary far less than the shares do, or any nearly constant columns would pass.
        if (usual or is_odd) and np.ptp(sums) < np.sort(spans[columns])[-2] * (
            0.1 if usual else 0.01
        ):
            rank = not usual, round(np.ptp(sums) / total, 6), -len(columns)
            found.append((rank, Mixture(list(table.columns[columns]), [*usual, total][0])))
    mixtures: list[Mixture] = []
    for _, mixture in sorted(found, key=lambda item: item[0]):
        if all(set(mixture.names).isdisjoint(other.names) for other in mixtures):
            mixtures.append(mixture)
    return mixtures


def _subsets(rows: np.ndarray) -> list[list[int]]:
    """Return runs of adjacent columns, and other sets of the columns that vary."""
    varying = np.flatnonzero(np.ptp(rows, axis=0)).tolist()
    ends = itertools.combinations(range(rows.shape[1] + 1), 2)
    subsets = [list(range(start, stop)) for start, stop in ends]
    if len(varying) <= _MOST_COLUMNS_COMBINED:
        for size in range(2, len(varying) + 1):
            subsets += map(list, itertools.combinations(varying, size))
    else:
        weights = np.linalg.lstsq(rows[:, varying], np.ones(len(rows)))[0]
        subsets.append(np.compress(weights > weights.max() / 2, varying).tolist())
    return [columns for columns in subsets if len(columns) > 1]
