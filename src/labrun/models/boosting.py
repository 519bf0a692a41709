"""Gradient-boosted trees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.models.base import TableModel
from labrun.schema import Count, Positive, Several, Share

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class GradientBoosting(TableModel):
    n_estimators: Count
    learning_rate: Positive
    max_leaf_nodes: Several
    min_samples_leaf: Count
    max_features: Share

    takes_gaps = True

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        booster = (
            HistGradientBoostingClassifier if is_classification else HistGradientBoostingRegressor
        )
        return booster(
            max_iter=self.n_estimators,
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.max_leaf_nodes,
            min_samples_leaf=self.min_samples_leaf,
            max_features=self.max_features,
            early_stopping=False,
            random_state=seed,
        )
