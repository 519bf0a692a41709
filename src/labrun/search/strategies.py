"""The scores by which a candidate is chosen. The search always maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from labrun.search.geometry import unmeasured_share

_UCB_DEVIATIONS = 2.0
_TOO_FEW_TO_CROWD = 0.05


class Outlook(NamedTuple):
    """Each candidate's predicted mean and spread, with all that the search knows."""

    mean: np.ndarray
    spread: np.ndarray
    known: np.ndarray
    values: np.ndarray
    candidates: np.ndarray
    rng: np.random.Generator

    @property
    def best(self) -> float:
        return self.values.max()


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


def auto(outlook: Outlook) -> np.ndarray:
    """An upper confidence bound, with a bonus where few of the neighbours have been measured.

    It explores more as measurements pile up, and the more features there are.
    """
    n_known, n_features = outlook.known.shape
    deviations = np.clip(1.8 + 0.6 * np.log(n_known / 25) + 0.35 * np.log(n_features / 12), 0.5, 3)
    bound = outlook.mean + deviations * outlook.spread
    measured = n_known / (n_known + len(bound))
    if measured < _TOO_FEW_TO_CROWD:
        return bound
    unit = outlook.values.clip(np.median(outlook.values)).std()
    return bound + 3 * measured * unit * unmeasured_share(outlook.known, outlook.candidates)


SCORES: dict[str, Score] = {
    score.__name__: score for score in (auto, mei, mli, mu, ei, ucb, thompson, random)
}
