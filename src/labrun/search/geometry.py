"""Distances between rows that do not depend on the units or skew of the features."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_ROWS_RANKED = 500
_KNOTS = 32
# Many variables are usually descriptors, whose order says more than their spacing.
_VARIABLES, _SHARES_BY_RANK = (12, 24), (0.4, 0.8)


@dataclass(frozen=True)
class Scaling:
    """Standardises each number, partly by its rank. The columns of a category stay 0 or 1."""

    knots: list[tuple[np.ndarray, np.ndarray]]
    variables: np.ndarray
    """The number of each column's variable. The columns of one category share it."""

    @classmethod
    def of(cls, known: np.ndarray, candidates: np.ndarray) -> Self:
        sample = np.concatenate([thinned(known, _ROWS_RANKED), thinned(candidates, _ROWS_RANKED)])
        variables, flags = variables_of(sample), np.array([0.0, 1.0])
        columns = zip(sample.T, in_a_category(variables), strict=True)
        share = float(np.interp(variables[-1] + 1, _VARIABLES, _SHARES_BY_RANK))
        return cls([(flags, flags) if flag else _knots(x, share) for x, flag in columns], variables)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        scaled = np.empty(rows.shape, np.float32)
        for column, knots in enumerate(self.knots):
            scaled[:, column] = np.interp(rows[:, column], *knots)
        return scaled


def variables_of(rows: np.ndarray) -> np.ndarray:
    """Number the columns. Adjacent 0/1 columns that exclude each other are one category."""
    is_flag, is_new = ((rows == 0) | (rows == 1)).all(axis=0), np.ones(rows.shape[1], bool)
    taken = np.zeros(len(rows))
    for column in np.flatnonzero(is_flag):
        is_new[column] = not column or not is_flag[column - 1] or rows[:, column] @ taken > 0
        taken = rows[:, column] + (0 if is_new[column] else taken)
    return is_new.cumsum() - 1


def in_a_category(variables: np.ndarray) -> np.ndarray:
    return np.bincount(variables)[variables] > 1


def distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def matern(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the Matérn 5/2 kernel with a length scale of √5."""
    minus = distances(rows, others)
    minus *= -1
    kernel = minus / 3  # 1 + d + d²/3, computed in place
    kernel -= 1
    kernel *= minus
    kernel += 1
    kernel *= np.exp(minus, out=minus)
    return kernel


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Return a random sample. Every nth row would repeat the pattern of a grid."""
    if len(rows) <= most:
        return rows
    return rows[np.random.default_rng(0).choice(len(rows), most, replace=False)]


def _knots(column: np.ndarray, share_by_rank: float) -> tuple[np.ndarray, np.ndarray]:
    levels, counts = np.unique(column, return_counts=True)
    ends = counts.cumsum()
    by_rank, by_value = _standard(ends - counts / 2, counts), _standard(levels, counts)
    kept = np.diff(ends * _KNOTS // len(column), prepend=-1) > 0
    return levels[kept], (share_by_rank * by_rank + (1 - share_by_rank) * by_value)[kept]


def _standard(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    centred = levels - counts @ levels / counts.sum()
    return centred / ((counts @ centred**2 / counts.sum()) ** 0.5 or 1)
