"""The lesson's neuron, as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from labrun.models import neuron


class NeuronClassifier(ClassifierMixin, BaseEstimator):
    """Two classes, any number of inputs. Their weights start at 0, and the constant's at 1."""

    def __init__(self, lr: float = 1.0, epochs: int = 100, constant: float = -0.5) -> None:
        self.lr = lr
        self.epochs = epochs
        self.constant = constant

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, targets = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported, not {len(self.classes_)} class(es)."
            )
        examples = list(zip(self._with_constant(X), targets.tolist(), strict=True))
        self.weights_: neuron.Vector = [0.0] * X.shape[1] + [1.0]
        for updates in neuron.descend(self.weights_, examples, self.lr, self.epochs):
            self.weights_ = updates[-1].after
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        rows = self._with_constant(validate_data(self, X, reset=False, dtype=float))
        f = np.array([neuron.output(self.weights_, inputs) for inputs in rows])
        return np.column_stack([1 - f, f])

    def predict(self, X: Any) -> np.ndarray:
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]

    def _with_constant(self, X: np.ndarray) -> list[list[float]]:
        return [[*row, self.constant] for row in X.tolist()]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
