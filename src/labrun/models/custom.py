"""Any scikit-learn estimator, the user's own included."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from labrun.errors import ConfigError
from labrun.models.base import TableModel
from labrun.schema import locate

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class Custom(TableModel):
    estimator: str
    params: dict[str, Any]

    scaling = "standard"

    def __post_init__(self) -> None:
        kind = locate(self.estimator)
        if not (isinstance(kind, type) and hasattr(kind, "fit") and hasattr(kind, "get_params")):
            raise ConfigError(f"model.estimator={self.estimator} is not a scikit-learn estimator.")
        try:
            kind(**self.params)
        except TypeError as error:
            raise ConfigError(f"model.params does not fit {self.estimator}: {error}") from error

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.base import is_classifier

        estimator = locate(self.estimator)(**self.params)
        if is_classifier(estimator) != is_classification:
            needed = "a classifier" if is_classification else "a regressor"
            raise ConfigError(f"This target needs {needed}, which {self.estimator} is not.")
        if "random_state" in estimator.get_params() and "random_state" not in self.params:
            estimator.set_params(random_state=seed)
        return estimator
