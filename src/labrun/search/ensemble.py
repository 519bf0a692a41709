"""Extra trees and a Gaussian process, averaged with a weight that their errors decide."""

import numpy as np

from labrun import cores
from labrun.models.trees.forest import Forest
from labrun.search.gaussian_process import Process, subset
from labrun.search.geometry import Scaling

_TREES, _FOLDS = 30, 5
_SHARE_OF_TREES, _SHARE_WIDTH = 0.15, 0.25  # the prior's mean and standard deviation
# The trees' spread shows where the results are rough, even where their mean is the poorer one.
_TREES_SHARE_OF_SPREAD = 0.35
_BLOCK = 16_384


class Ensemble:
    """The candidates only help to rank the features. Any rows can be predicted."""

    def __init__(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seed: int
    ) -> None:
        self.scaling, self.warp = Scaling.of(known, candidates), _Warp(values)
        rows, merit = self.scaling(known), self.warp.apply(values)
        self.forest = _grow(rows, merit, _TREES, seed)
        with cores.one_blas_thread():
            self.process = Process.fit(rows, merit, self.scaling.variables, self.forest.importances)
            self.share = _share_of_trees(rows, merit, self.process, seed)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return the means and spreads, as two rows."""
        blocks = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
        mean, spread = np.concatenate([self._warped(self.scaling(block)) for block in blocks]).T
        return self.warp.undo(mean, spread)

    def _warped(self, rows: np.ndarray) -> np.ndarray:
        answers = self.forest.tree_predictions(rows)
        rough = np.column_stack([answers.mean(axis=0), answers.std(axis=0)])
        smooth = cores.by_blocks(lambda part: self.process.predict(rows[part]), len(rows))
        shares = np.array([self.share, _TREES_SHARE_OF_SPREAD])
        return shares * rough + (1 - shares) * smooth


class _Warp:
    """Scales up the values above the median, so that a few failed runs do not dominate the fit."""

    def __init__(self, values: np.ndarray) -> None:
        self.middle = np.median(values)
        whole = values.std() or 1.0
        self.below = 1 / whole
        self.above = 1 / whole + 1 / (values.clip(self.middle).std() or whole)
        self.best = self.apply(values).max()

    def apply(self, values: np.ndarray) -> np.ndarray:
        return (values - self.middle) * np.where(values > self.middle, self.above, self.below)

    def undo(self, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Return the normal forecast with the same median, and chance of beating the best value."""
        shortfall = (-mean).clip(0)  # the part of the way to the best that is below the median
        below = shortfall / (shortfall + self.best).clip(1e-30)
        median = self.middle + mean / np.where(mean > 0, self.above, self.below)
        return np.array([median, spread * (below / self.below + (1 - below) / self.above)])


def _grow(rows: np.ndarray, merit: np.ndarray, n_trees: int, seed: int) -> Forest:
    return Forest.grow(rows, merit, n_trees, max(rows.shape[1] // 3, 3), seed)


def _share_of_trees(rows: np.ndarray, merit: np.ndarray, process: Process, seed: int) -> float:
    """Return the most probable weight, given each model's errors on rows that it did not see."""
    scored, errors = subset(merit), process.leave_one_out_errors()
    tree_errors = np.empty(len(scored))
    for fold in range(min(_FOLDS, len(scored))):
        held, kept = scored[fold::_FOLDS], np.ones(len(rows), bool)
        kept[held] = False
        forest = _grow(rows[kept], merit[kept], _TREES // _FOLDS, seed)
        tree_errors[fold::_FOLDS] = merit[held] - forest.tree_predictions(rows[held]).mean(axis=0)
    gain, prior = errors - tree_errors, np.mean(errors**2) / _SHARE_WIDTH**2 or 1.0
    return float(np.clip((gain @ errors + prior * _SHARE_OF_TREES) / (gain @ gain + prior), 0, 0.8))
