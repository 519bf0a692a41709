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
class RandomForest(TableModel):
    n_estimators: Count
    max_depth: Count | None
    min_samples_leaf: Count
    max_features: Share | Literal["sqrt", "log2"]

    family = "RandomForest"
    takes_gaps = True

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn import ensemble

        forest = getattr(
            ensemble, self.family + ("Classifier" if is_classification else "Regressor")
        )
        return forest(**asdict(self), random_state=seed, n_jobs=cores.available())


@dataclass(frozen=True)
class ExtraTrees(RandomForest):
    family = "ExtraTrees"
