"""`model=auto`: extra trees and kernel ridge regression, blended as cross-validation favours.

The trees are good at jumps and at exact values such as a metal's zero gap. The kernel is good at
smooth trends, and measures distance along the features that the trees found important.
"""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from labrun import cores
from labrun.models.interfaces import PredictsSpread, PredictsWalks, UsesDerivedColumns
from labrun.models.kernel import KernelModel
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.models.voting import tree_predictions
from labrun.models.walks import Walks

_KERNELS = ((1.0, 0.005), (2.5, 0.005), (1.0, 0.1))  # sharpness and ridge
_MOST_KERNEL_ROWS = 12_500  # its matrix grows with their square
_MOST_SELECTION_ROWS = 3_300
_ENOUGH_SELECTION_ERRORS = 1_000
_SELECTION_TREES = 96
_RULES_AVERAGED = 3
_CLOSE_TO_BEST = 1.05


class _Blend(PredictsWalks, UsesDerivedColumns, BaseEstimator):
    _rules: list[Any]

    def __init__(
        self, n_estimators: int = 160, random_state: int | None = None, derived: Sequence[int] = ()
    ) -> None:
        """`derived` lists columns that follow from the others, as Magpie's from the fractions.

        Among alloys of one family they repeat each other and blur the distance, so part of the
        blend leaves them out if cross-validation prefers that.
        """
        self.derived = derived
        self.n_estimators = n_estimators
        self.random_state = random_state

    @abstractmethod
    def _fit_trees(self, X: np.ndarray, target: np.ndarray, n_trees: int, seed: int) -> np.ndarray:
        """Return the importances of the features in view, and 0 for the others."""

    @abstractmethod
    def _blended(self, votes: np.ndarray, smooth: np.ndarray, rules: list[Any]) -> np.ndarray:
        """Return a prediction for each rule."""

    @abstractmethod
    def _votes(self, X: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _votes_on_walks(self, walks: Walks) -> np.ndarray: ...

    @abstractmethod
    def _loss(self, errors: np.ndarray) -> np.ndarray: ...

    def _fit(self, X: np.ndarray, target: np.ndarray) -> Self:
        rng = check_random_state(self.random_state)
        seed = rng.randint(2**30)
        views = [np.ones(X.shape[1], bool)]
        if self.derived and np.ptp(np.delete(X, self.derived, axis=1), axis=0).any():
            views.append(~np.isin(np.arange(X.shape[1]), self.derived) & (np.ptp(X, axis=0) > 0))
        trials = [(*fold, view) for fold in _selection_folds(X, rng) for view in views]
        by_trial = cores.thread_map(
            lambda trial: type(self)()._losses(X, target, *trial, seed), trials
        )
        losses = np.reshape(by_trial, (-1, len(views), len(_KERNELS), len(self._rules))).sum(axis=0)
        # The best of many rules is partly luck, so the few closest to it are averaged.
        scores = np.sort(losses)[..., :_RULES_AVERAGED].sum(axis=-1)
        best = np.unravel_index(scores.argmin(), scores.shape)
        ranked = losses[best].argsort(kind="stable")[:_RULES_AVERAGED]
        close = losses[best] <= losses[best].min() * _CLOSE_TO_BEST
        self.rules_ = [self._rules[i] for i in ranked if close[i]]
        self.view_ = views[best[0]]

        importance = self._fit_trees(X, target, self.n_estimators, seed)
        rows = np.sort(rng.permutation(len(X))[:_MOST_KERNEL_ROWS])
        (self.kernel_,) = KernelModel.fit_each(
            X[rows], target[rows], importance, [_KERNELS[best[1]]]
        )
        return self

    def _losses(
        self,
        X: np.ndarray,
        target: np.ndarray,
        fitted: np.ndarray,
        held: np.ndarray,
        view: np.ndarray,
        seed: int,
    ) -> np.ndarray:
        """Return the held rows' loss for each kernel and rule."""
        self.view_ = view
        importance = self._fit_trees(X[fitted], target[fitted], _SELECTION_TREES, seed)
        votes, losses = self._votes(X[held]), []
        for kernel in KernelModel.fit_each(X[fitted], target[fitted], importance, _KERNELS):
            errors = self._blended(votes, kernel.predict(X[held]), self._rules) - target[held]
            losses.append(self._loss(errors).reshape(len(self._rules), -1).sum(axis=1))
        return np.array(losses)

    def predict_walks(self, walks: Walks) -> np.ndarray:
        votes, smooth = self._votes_on_walks(walks), self.kernel_.predict_walks(walks)
        return self._blended(votes, smooth, self.rules_).mean(axis=0)

    def _predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        votes = self._votes(X)
        return self._blended(votes, self.kernel_.predict(X), self.rules_).mean(axis=0), votes


class BlendRegressor(PredictsSpread, RegressorMixin, _Blend):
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


class BlendClassifier(ClassifierMixin, _Blend):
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


def _selection_folds(
    X: np.ndarray, rng: np.random.RandomState
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield folds of a sample of the rows, with identical rows together.

    A small table gives five. In a large one, a single third has errors enough.
    """
    rows = rng.permutation(len(X))[:_MOST_SELECTION_ROWS]
    n_folds = 5 if len(rows) < _MOST_SELECTION_ROWS else 3
    groups = np.unique(X[rows].astype(np.float32), axis=0, return_inverse=True)[1].ravel()
    folds = rng.permutation(groups.max() + 1)[groups] % n_folds
    for fold in range(min(n_folds, groups.max() + 1) if groups.max() else 0):
        if (folds < fold).sum() < _ENOUGH_SELECTION_ERRORS:
            yield rows[folds != fold], rows[folds == fold]
