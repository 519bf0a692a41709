"""The linear baseline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.models.base import TableModel
from labrun.schema import Positive

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Linear(TableModel):
    alpha: Positive

    scaling = "standard"

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.linear_model import LogisticRegression, Ridge

        return (
            LogisticRegression(C=1 / self.alpha, max_iter=1000)
            if is_classification
            else Ridge(self.alpha)
        )
