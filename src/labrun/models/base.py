"""What a model for tables is."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, runtime_checkable

from labrun.errors import ConfigError
from labrun.schema import Component
from labrun.targets import TARGET, instantiate

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class TableModel(Component, ABC):
    """A file in `conf/model` that builds a scikit-learn estimator."""

    scaling: ClassVar[Literal["minmax", "standard"] | None] = None
    """How its numeric inputs are scaled. The scaler sees the training rows only."""
    takes_gaps: ClassVar[bool] = False
    """Otherwise a missing number becomes the training rows' median."""

    @abstractmethod
    def build(self, seed: int, is_classification: bool) -> BaseEstimator: ...

    @classmethod
    def wrap(cls, settings: Mapping[str, Any], key: str) -> TableModel:
        made = instantiate(settings, key)
        made = made() if isinstance(made, functools.partial) else made
        return made if isinstance(made, TableModel) else Estimator(made, settings[TARGET])


@runtime_checkable
class _Fits(Protocol):
    def fit(self, X: Any, y: Any) -> Any: ...

    def get_params(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Estimator(TableModel):
    """Any scikit-learn estimator. Each `random_state` that is not set becomes the run's seed."""

    prototype: Any
    name: str

    scaling = "standard"

    def __post_init__(self) -> None:
        if not isinstance(self.prototype, _Fits):
            raise ConfigError(f"{self.name} is not a scikit-learn estimator.")

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.base import clone, is_classifier

        estimator = clone(self.prototype)
        if is_classifier(estimator) != is_classification:
            needed = "a classifier" if is_classification else "a regressor"
            raise ConfigError(f"This target needs {needed}, which {self.name} is not.")
        unset = (name for name, value in estimator.get_params().items() if value is None)
        return estimator.set_params(**{n: seed for n in unset if n.endswith("random_state")})
