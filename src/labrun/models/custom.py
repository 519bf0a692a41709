"""`model=custom`: a scikit-learn estimator that is named on the command line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from labrun.errors import ConfigError
from labrun.models.base import Estimator, TableModel
from labrun.targets import TARGET, check_targets, locate

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Custom(TableModel):
    estimator: str
    params: dict[str, Any]

    scaling = "standard"

    def __post_init__(self) -> None:
        self._model()

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        return self._model().build(seed, is_classification)

    def _model(self) -> TableModel:
        check_targets({TARGET: self.estimator, **self.params}, "model.params")
        try:
            return Estimator(locate(self.estimator)(**self.params), self.estimator)
        except TypeError as error:
            raise ConfigError(f"model.params does not fit {self.estimator}: {error}") from error
