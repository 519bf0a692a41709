"""What `model=auto`'s regressor and classifier share: choosing a blend by cross-validation.

It chooses a view (the columns that the kernel sees), the kernel's settings, and the rules that
combine the trees' votes with the kernel's smooth prediction.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from labrun import cores
from labrun.models.interfaces import UsesDerivedColumns
from labrun.models.kernel import KernelModel, KernelSettings
from labrun.models.walks import PredictsWalks, Walks

_KERNELS = (
    KernelSettings(is_smooth=False, sharpness=1.0, ridge=0.004),
    KernelSettings(is_smooth=False, sharpness=1.0, ridge=0.15),
    KernelSettings(is_smooth=True, sharpness=0.8, ridge=0.03),
)
_MOST_KERNEL_ROWS = 12_500  # its matrix grows with their square
_MOST_SELECTION_ROWS = 2_100
_ENOUGH_SELECTION_ERRORS = 700
_SELECTION_TREES = 64
_RULES_AVERAGED = 3
_CLOSE_TO_BEST = 1.05


class BaseBlend(PredictsWalks, UsesDerivedColumns, BaseEstimator):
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
