"""What an estimator can offer beyond scikit-learn's interface. It opts in by subclassing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np


class PredictsSpread(ABC):
    """A regressor that knows which rows are hard. Its intervals are wider there."""

    @abstractmethod
    def predict_with_spread(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Return what `predict` does, and each row's spread in the target's unit."""


class UsesDerivedColumns:
    """An estimator that is told, before it is fitted, which columns follow from the others."""

    derived: Sequence[int]
