"""The settings of `model=auto`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.models.base import TableModel
from labrun.schema import Several

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Auto(TableModel):
    n_estimators: Several

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from labrun.models.blend import BlendClassifier, BlendRegressor

        return (BlendClassifier if is_classification else BlendRegressor)(self.n_estimators, seed)
