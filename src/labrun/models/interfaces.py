"""What an estimator can offer beyond scikit-learn's interface. It opts in by subclassing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from labrun.models.walks import Walks


class PredictsSpread(ABC):
    """A regressor that knows which rows are hard. Its intervals are wider there."""

    @abstractmethod
    def predict_with_spread(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return what `predict` does, and each row's spread in the target's unit."""


class UsesDerivedColumns:
    """An estimator that is told, before it is fitted, which columns follow from the others."""

    derived: Sequence[int]


class PredictsWalks(ABC):
    """A model that predicts the steps of permutation SHAP faster than it would row by row."""

    @abstractmethod
    def predict_walks(self, walks: Walks) -> np.ndarray:
        """Return predictions, or class probabilities, for all steps of one walk after another."""
