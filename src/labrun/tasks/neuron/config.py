"""The config of the neuron task."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from labrun.models.neuron import Neuron
from labrun.progress import Progress
from labrun.result import Result
from labrun.schema import Positive
from labrun.tasks.base import Task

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
class NeuronTask(Task):
    dataset: Comparisons
    model: Neuron
    train: Descent

    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.neuron.lesson import teach

        return teach(self, progress)
