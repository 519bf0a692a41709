"""What a model for tables is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class TableModel(ABC):
    """A file in `conf/model` that builds a scikit-learn estimator."""

    scaling: ClassVar[Literal["minmax", "standard"] | None] = None
    """How its numeric inputs are scaled. The scaler sees the training rows only."""
    takes_gaps: ClassVar[bool] = False
    """Otherwise a missing number becomes the training rows' median."""

    @abstractmethod
    def build(self, seed: int, is_classification: bool) -> BaseEstimator: ...
