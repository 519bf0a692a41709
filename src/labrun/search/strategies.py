"""The scores by which a candidate is chosen. The search always maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

_UCB_DEVIATIONS = 2.0


class Outlook(NamedTuple):
    """Each candidate's predicted mean and spread, and the best value known so far."""

    mean: np.ndarray
    spread: np.ndarray
    best: float
    rng: np.random.Generator


Score = Callable[[Outlook], np.ndarray]


def mei(outlook: Outlook) -> np.ndarray:
    """Maximum expected improvement, as the course defines it: the greedy choice."""
    return outlook.mean


def mli(outlook: Outlook) -> np.ndarray:
    """Maximum likelihood of improvement. With no spread, improving is certain or impossible."""
    gain = outlook.mean - outlook.best
    certain = np.where(gain > 0, np.inf, -np.inf)
    return np.divide(gain, outlook.spread, out=certain, where=outlook.spread > 0)


def mu(outlook: Outlook) -> np.ndarray:
    """Maximum uncertainty."""
    return outlook.spread


def ei(outlook: Outlook) -> np.ndarray:
    """The true expected improvement, of a normal distribution."""
    z = mli(outlook).clip(-40, 40)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return (outlook.mean - outlook.best) * ndtr(z) + outlook.spread * density


def ucb(outlook: Outlook) -> np.ndarray:
    """The upper confidence bound."""
    return outlook.mean + _UCB_DEVIATIONS * outlook.spread


def thompson(outlook: Outlook) -> np.ndarray:
    """A draw from each candidate's own forecast."""
    return outlook.rng.normal(outlook.mean, outlook.spread)


def random(outlook: Outlook) -> np.ndarray:
    return outlook.rng.random(len(outlook.mean))


SCORES: dict[str, Score] = {s.__name__: s for s in (mei, mli, mu, ei, ucb, thompson, random)}
