"""The multilayer perceptron."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Literal

from labrun.models.base import TableModel
from labrun.schema import Count, NonNegative, Positive

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class MLP(TableModel):
    hidden_layer_sizes: list[Count]
    activation: Literal["relu", "tanh", "logistic", "identity"]
    solver: Literal["lbfgs", "adam", "sgd"]
    alpha: NonNegative
    learning_rate_init: Positive
    max_iter: Count

    scaling = "minmax"

    def build(self, seed: int, is_classification: bool) -> BaseEstimator:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.neural_network import MLPClassifier, MLPRegressor
        from sklearn.preprocessing import StandardScaler

        if is_classification:
            return MLPClassifier(**asdict(self), random_state=seed)
        # A network starts with outputs near 0, so it learns slowly on a target in the thousands.
        network = MLPRegressor(**asdict(self), random_state=seed)
        return TransformedTargetRegressor(network, transformer=StandardScaler())
