"""The search's forest, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from labrun.search.surrogates import Forest


class LoloForestRegressor(RegressorMixin, BaseEstimator):
    """`fit` keeps the rows and a seed; `predict` grows just the branches that its rows reach."""

    def __init__(self, n_trees: int | None = None, random_state: int | None = None) -> None:
        self.n_trees = n_trees
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.rows_, self.values_ = validate_data(self, X, y, y_numeric=True, copy=True)
        self.seed_ = int(check_random_state(self.random_state).randint(2**30))
        return self

    def predict(
        self, X: Any, return_std: bool = False
    ) -> np.ndarray | tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        ((mean, spread),) = Forest(self.n_trees).fit(self.rows_, self.values_, X, [self.seed_])(X)
        return (mean, spread) if return_std else mean
