"""Ensembles of deep trees."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Literal

from labrun import cores
from labrun.models.base import TableModel
from labrun.schema import Count, Share

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class _Forest(TableModel):
    n_estimators: Count
    max_depth: Count | None
    min_samples_leaf: Count
    max_features: Share | Literal["sqrt", "log2"]

    takes_gaps = True


@dataclass(frozen=True)
class RandomForest(_Forest):
    """scikit-learn's own, because the course's numbers depend on its exact trees."""

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        forest = RandomForestClassifier if is_classification else RandomForestRegressor
        return forest(**asdict(self), random_state=seed, n_jobs=cores.available())


@dataclass(frozen=True)
class ExtraTrees(_Forest):
    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor

        forest = ExtraTreesClassifier if is_classification else ExtraTreesRegressor
        return forest(**asdict(self), random_state=seed)
