"""Extra trees and a Gaussian process together. docs/benchmarks.md tells how it was designed."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from labrun import cores
from labrun.models.trees.forest import Forest
from labrun.search.geometry import matern, standardise, thinned

_TREES = 30
_SHARE_OF_TREES = 0.3
_SHARE_BY_IMPORTANCE = 0.7
_NOISE = 0.05
# The process's cost grows with the square of its rows, so past this it takes the best and a sample.
_MOST_PROCESS_ROWS = 400

Predict = Callable[[np.ndarray], np.ndarray]
"""From rows to their means and spreads, as two columns."""


def forecast(
    known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's predicted mean and spread."""
    measured, unmeasured = standardise(known, candidates)
    warp = _Warp(values)
    merit = warp.apply(values)
    trees, importance = _fit_trees(measured, merit, seed)
    weights = np.sqrt(
        _SHARE_BY_IMPORTANCE * importance * len(importance) + 1 - _SHARE_BY_IMPORTANCE
    )
    with cores.one_blas_thread():
        process = _fit_process(measured * weights, merit)

    def predict(part: slice) -> np.ndarray:
        rows = np.ascontiguousarray(unmeasured[part])
        smooth = process(rows * weights.astype(np.float32))
        return _SHARE_OF_TREES * trees(rows) + (1 - _SHARE_OF_TREES) * smooth

    mean, spread = cores.by_blocks(predict, len(candidates)).T
    return warp.undo(mean), (warp.undo(mean + 2 * spread) - warp.undo(mean)) / 2


class _Warp:
    """Scales up the values above the median, so that a few failed runs do not dominate the fit."""

    def __init__(self, values: np.ndarray) -> None:
        self.middle = np.median(values)
        whole = values.std() or 1.0
        self.below = 1 / whole
        self.above = 1 / whole + 1 / (values.clip(self.middle).std() or whole)

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.middle) * np.where(values > self.middle, self.above, self.below)

    def undo(self, merit: np.ndarray) -> np.ndarray:
        return self.middle + merit / np.where(merit > 0, self.above, self.below)


def _fit_trees(rows: np.ndarray, merit: np.ndarray, seed: int) -> tuple[Predict, np.ndarray]:
    forest = Forest.grow(rows, merit, _TREES, max(rows.shape[1] // 3, 3), seed)

    def predict(others: np.ndarray) -> np.ndarray:
        answers = forest.tree_predictions(others)
        return np.column_stack([answers.mean(axis=0), answers.std(axis=0)])

    return predict, forest.importances


def _fit_process(rows: np.ndarray, merit: np.ndarray) -> Predict:
    """Fit the mean and variance. The length scale is fixed, since few rows can mislead a fit."""
    best, rest = np.split(np.argsort(-merit, kind="stable"), [_MOST_PROCESS_ROWS // 2])
    kept = np.concatenate([best, thinned(rest, _MOST_PROCESS_ROWS // 2)])
    rows, merit, identity = rows[kept], merit[kept], np.eye(len(kept))
    length = 1.1 * (rows.shape[1] / 12) ** 0.4
    factor = cholesky(matern(rows, rows, length) + _NOISE * identity, lower=True)
    whiten = solve_triangular(factor, identity, lower=True)
    ones, white = whiten.sum(axis=1), whiten @ merit
    level = ones @ white / (ones @ ones)
    white -= level * ones
    variance = white @ white / len(kept) or 1.0
    rows, whiten = rows.astype(np.float32), whiten.astype(np.float32)

    def predict(others: np.ndarray) -> np.ndarray:
        explained = matern(others, rows, length) @ whiten.T
        left = (1 - np.einsum("ij,ij->i", explained, explained)).clip(0)
        return np.column_stack(
            [level + explained @ white.astype(np.float32), np.sqrt(variance * left)]
        )

    return predict
