"""Extra trees and a Gaussian process together. docs/benchmarks.md tells how it was designed."""

from collections.abc import Callable

import numpy as np
import sklearn
from scipy.linalg import cholesky, solve_triangular
from sklearn.tree import ExtraTreeRegressor

from labrun import cores
from labrun.search.geometry import places, similarity, thinned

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
    measured, unmeasured = places(known, candidates)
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
    """Stretches the better half of the values, so that a few failures do not set the scale."""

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
    """Grow the trees one by one: a forest's checks would take longer than small trees do."""
    rows, n_features = np.asfortranarray(rows), rows.shape[1]
    tried, state = min(max(n_features // 3, 3), n_features), np.random.RandomState(seed)
    with sklearn.config_context(skip_parameter_validation=True):
        trees = [
            ExtraTreeRegressor(max_features=tried, random_state=state)
            .fit(rows, merit, check_input=False)
            .tree_
            for _ in range(_TREES)
        ]
    gains = np.sum([tree.compute_feature_importances(normalize=False) for tree in trees], axis=0)

    def predict(others: np.ndarray) -> np.ndarray:
        answers = np.array([tree.predict(others).ravel() for tree in trees])
        return np.column_stack([answers.mean(axis=0), answers.std(axis=0)])

    return predict, gains / (gains.sum() or 1)


def _fit_process(rows: np.ndarray, merit: np.ndarray) -> Predict:
    """Its level and scale are fitted. Its length is set, which few rows cannot mislead."""
    best, rest = np.split(np.argsort(-merit, kind="stable"), [_MOST_PROCESS_ROWS // 2])
    kept = np.concatenate([best, thinned(rest, _MOST_PROCESS_ROWS // 2)])
    rows, merit, identity = rows[kept], merit[kept], np.eye(len(kept))
    length = 1.1 * (rows.shape[1] / 12) ** 0.4
    factor = cholesky(similarity(rows, rows, length) + _NOISE * identity, lower=True)
    whiten = solve_triangular(factor, identity, lower=True)
    ones, white = whiten.sum(axis=1), whiten @ merit
    level = ones @ white / (ones @ ones)
    white -= level * ones
    variance = white @ white / len(kept) or 1.0
    rows, whiten = rows.astype(np.float32), whiten.astype(np.float32)

    def predict(others: np.ndarray) -> np.ndarray:
        explained = similarity(others, rows, length) @ whiten.T
        left = (1 - np.einsum("ij,ij->i", explained, explained)).clip(0)
        return np.column_stack(
            [level + explained @ white.astype(np.float32), np.sqrt(variance * left)]
        )

    return predict
