"""Extra trees as scikit-learn estimators."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from labrun.models.interfaces import PredictsSpread
from labrun.models.trees.forest import Forest

_INPUT: dict[str, Any] = {"dtype": np.float32, "ensure_all_finite": "allow-nan"}


class BaseExtraTrees(BaseEstimator):
    """The settings mean what they do in scikit-learn. The trees use all the available cores."""

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_features: float | int | str | None = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    @property
    def feature_importances_(self) -> np.ndarray:
        check_is_fitted(self)
        return self.forest_.importances

    def _grow(self, X: np.ndarray, target: np.ndarray, n_classes: int) -> Self:
        self.forest_ = Forest.grow(
            X,
            target,
            self.n_estimators,
            self._n_tried(X.shape[1]),
            check_random_state(self.random_state).randint(2**31),
            n_classes=n_classes,
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
        )
        return self

    def _n_tried(self, n_features: int) -> int:
        if isinstance(self.max_features, str):
            return int({"sqrt": math.sqrt, "log2": math.log2}[self.max_features](n_features))
        if isinstance(self.max_features, float):
            return int(self.max_features * n_features)
        return self.max_features or n_features

    def _checked(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, order="C", **_INPUT)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class ExtraTreesRegressor(PredictsSpread, RegressorMixin, BaseExtraTrees):
    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, **_INPUT)
        return self._grow(X, y.astype(float), 0)

    def predict(self, X: Any) -> np.ndarray:
        X = self._checked(X)
        return self.forest_.predict(X)[:, 0]

    def predict_with_spread(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        X = self._checked(X)
        by_tree = self.forest_.tree_predictions(X)
        return by_tree.mean(axis=0), by_tree.std(axis=0)


class ExtraTreesClassifier(ClassifierMixin, BaseExtraTrees):
    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, **_INPUT)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._grow(X, codes, len(self.classes_))

    def predict_proba(self, X: Any) -> np.ndarray:
        X = self._checked(X)
        return self.forest_.predict(X)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
