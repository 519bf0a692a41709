"""The scores by which a candidate is chosen. The search always maximises."""

from collections.abc import Callable

import numpy as np

Score = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def mei(mean: np.ndarray, spread: np.ndarray, best: float) -> np.ndarray:
    """Maximum expected improvement, as the course defines it: the greedy choice."""
    return mean


def mli(mean: np.ndarray, spread: np.ndarray, best: float) -> np.ndarray:
    """Maximum likelihood of improvement. With no spread, improving is certain or impossible."""
    certain = np.where(mean > best, np.inf, -np.inf)
    return np.divide(mean - best, spread, out=certain, where=spread > 0)


def mu(mean: np.ndarray, spread: np.ndarray, best: float) -> np.ndarray:
    """Maximum uncertainty."""
    return spread


SCORES: dict[str, Score] = {"mei": mei, "mli": mli, "mu": mu}
