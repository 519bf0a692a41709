"""One sigmoid unit, trained by the gradient that the lesson derives by hand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Vector = Sequence[float]


@dataclass(frozen=True)
class Neuron:
    """The `model=neuron` config: the starting weights of a, b and the constant input c."""

    weights: tuple[float, float, float]
    constant: float


@dataclass(frozen=True)
class Update:
    inputs: Vector
    target: float
    gradient: Vector
    before: Vector
    after: Vector


def output(weights: Vector, inputs: Vector) -> float:
    total = sum(weight * value for weight, value in zip(weights, inputs, strict=True))
    return (1 + math.tanh(total / 2)) / 2  # the sigmoid, in a form that cannot overflow


def loss(weights: Vector, inputs: Vector, target: float) -> float:
    return (target - output(weights, inputs)) ** 2 / 2


def gradient(weights: Vector, inputs: Vector, target: float) -> list[float]:
    """By the chain rule, ∂loss/∂w = −(t − f) · f(1 − f) · x."""
    f = output(weights, inputs)
    return [-(target - f) * f * (1 - f) * value for value in inputs]


def descend(
    weights: Vector, examples: Sequence[tuple[Vector, float]], rate: float, epochs: int
) -> Iterator[list[Update]]:
    """Update the weights after every example, in order, and yield each epoch's updates."""
    for _ in range(epochs):
        updates = []
        for inputs, target in examples:
            slopes = gradient(weights, inputs, target)
            after = [weight - rate * slope for weight, slope in zip(weights, slopes, strict=True)]
            updates.append(Update(inputs, target, slopes, weights, after))
            weights = after
        yield updates
