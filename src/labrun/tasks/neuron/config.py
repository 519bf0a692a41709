"""The config of the neuron task."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from labrun.models.neuron import Neuron
from labrun.schema import Positive

Examples = Annotated[
    list[tuple[float, float, Literal[0, 1]]],
    Meta(min_length=1, description="a list of [a, b, t] rows, with t 0 or 1"),
]


@dataclass(frozen=True)
class Comparisons:
    train: Examples
    test: Examples


@dataclass(frozen=True)
class Descent:
    lr: Positive
    epochs: Annotated[int, Meta(ge=1, le=100_000, description="a whole number from 1 to 100000")]


@dataclass(frozen=True)
class NeuronConfig:
    dataset: Comparisons
    model: Neuron
    train: Descent
