"""`model=auto`: extra trees and kernel ridge regression, in a blend that cross-validation chooses.

The trees are good at jumps and at exact values such as a metal's zero gap. The kernel is good at
smooth trends, and measures distance along the features that the trees found important.
"""

import itertools
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from labrun.models.blend_selection import BaseBlend
from labrun.models.interfaces import PredictsSpread
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.models.voting import tree_predictions
from labrun.models.walks import Walks


class BlendRegressor(PredictsSpread, RegressorMixin, BaseBlend):
    """Minimises the absolute error. Half of the trees split on the target's ranks.

    A rule holds the kernel's prediction within `reach` quantiles of the trees' median, and then
    gives a share `pull` of the weight back to the kernel.
    """

    _rules = [*itertools.product((0.0, 0.1, 0.2, 0.3, 0.45), (0.0, 0.3)), (0.45, 0.65), (0.45, 1.0)]  # noqa: RUF012

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        return self._fit(X, y.astype(float))

    def predict(self, X: Any) -> np.ndarray:
        return self._predict(X)[0]

    def predict_with_spread(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        predicted, votes = self._predict(X)
        return predicted, np.sqrt(np.mean((votes - predicted) ** 2, axis=0))

    def _fit_trees(self, X: np.ndarray, target: np.ndarray, n_trees: int, seed: int) -> np.ndarray:
        half, ranks, seen = max(n_trees // 2, 1), rankdata(target), X[:, self.view_]
        self.values_, first = np.unique(target, return_index=True)
        self.ranks_ = ranks[first]
        self.forest_ = ExtraTreesRegressor(**_settings(X, half, seed)).fit(X, target)
        self.rank_forest_ = ExtraTreesRegressor(**_settings(seen, half, seed + 1)).fit(seen, ranks)
        importance = self.forest_.feature_importances_ * self.view_
        importance[self.view_] += self.rank_forest_.feature_importances_
        return importance

    def _votes(self, X: np.ndarray) -> np.ndarray:
        ranks = tree_predictions(self.rank_forest_, X[:, self.view_])
        by_rank = np.interp(ranks, self.ranks_, self.values_)
        return np.vstack([tree_predictions(self.forest_, X), by_rank])

    def _votes_on_walks(self, walks: Walks) -> np.ndarray:
        ranks = walks.columns(self.view_).tree_predictions(self.rank_forest_.forest_.trees)
        by_rank = (np.interp(tree, self.ranks_, self.values_) for tree in ranks)
        return np.array([*walks.tree_predictions(self.forest_.forest_.trees), *by_rank])[..., 0]

    def _blended(self, votes: np.ndarray, smooth: np.ndarray, rules: list[Any]) -> np.ndarray:
        reach, pull = np.transpose(rules)
        ordered = np.sort(votes.T.copy())
        held = np.clip(smooth, _quantiles(ordered, 0.5 - reach), _quantiles(ordered, 0.5 + reach))
        return held + pull[:, None] * (smooth - held)

    def _loss(self, errors: np.ndarray) -> np.ndarray:
        return np.abs(errors)


class BlendClassifier(ClassifierMixin, BaseBlend):
    """Minimises the Brier score. A rule is the kernel's share of the probabilities."""

    _rules = np.linspace(0, 1, 9).tolist()

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(X, np.eye(len(self.classes_))[codes])

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict(X)[0]

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _fit_trees(self, X: np.ndarray, target: np.ndarray, n_trees: int, seed: int) -> np.ndarray:
        self.n_classes_ = target.shape[1]
        self.forest_ = ExtraTreesClassifier(**_settings(X, n_trees, seed)).fit(
            X, target.argmax(axis=1)
        )
        return self.forest_.feature_importances_ * self.view_

    def _votes(self, X: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(X), self.n_classes_))
        votes[:, self.forest_.classes_] = self.forest_.predict_proba(X)
        return votes

    def _votes_on_walks(self, walks: Walks) -> np.ndarray:
        trees = self.forest_.forest_.trees
        return np.asarray(sum(walks.tree_predictions(trees))) / len(trees)

    def _blended(self, votes: np.ndarray, smooth: np.ndarray, rules: list[Any]) -> np.ndarray:
        chances = smooth.clip(1e-9)
        chances /= chances.sum(axis=1, keepdims=True)
        return np.array([(1 - share) * votes + share * chances for share in rules])

    def _loss(self, errors: np.ndarray) -> np.ndarray:
        return errors**2


def _quantiles(ordered: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """As `np.quantile` of each sorted row, which would spend longer on selecting than a sort."""
    place = levels * (ordered.shape[1] - 1)
    below, above = ordered[:, np.floor(place).astype(int)], ordered[:, np.ceil(place).astype(int)]
    return (below + place % 1 * (above - below)).T


def _settings(X: np.ndarray, n_trees: int, seed: int) -> dict[str, Any]:
    tried = min(X.shape[1], max(round(0.3 * X.shape[1]), 8))
    return {"n_estimators": n_trees, "max_features": tried, "random_state": seed}
