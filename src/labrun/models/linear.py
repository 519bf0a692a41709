"""The linear baseline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.models.base import TableModel
from labrun.schema import Positive

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_ALPHAS = [10 ** (power / 2) for power in range(-4, 11)]


@dataclass(frozen=True)
class Linear(TableModel):
    alpha: Positive | None

    scaling = "standard"

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV

        if is_classification:
            return LogisticRegression(C=1 / (self.alpha or 1), max_iter=1000)
        # No one penalty suits both five inputs and a formula's hundreds of correlated features.
        return Ridge(self.alpha) if self.alpha else RidgeCV(_ALPHAS)
