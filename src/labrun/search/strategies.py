"""The scores by which a candidate is chosen. The search always maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from labrun.search.geometry import unmeasured_share

_UCB_DEVIATIONS = 2.0
_TOO_FEW_TO_CROWD = 0.05


class Forecast(NamedTuple):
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


Score = Callable[[Forecast], np.ndarray]


def mei(forecast: Forecast) -> np.ndarray:
    """Maximum expected improvement, as the course defines it: the greedy choice."""
    return forecast.mean


def mli(forecast: Forecast) -> np.ndarray:
    """Maximum likelihood of improvement. With no spread, improving is certain or impossible."""
    gain = forecast.mean - forecast.best
    certain = np.where(gain > 0, np.inf, -np.inf)
    return np.divide(gain, forecast.spread, out=certain, where=forecast.spread > 0)


def mu(forecast: Forecast) -> np.ndarray:
    """Maximum uncertainty."""
    return forecast.spread


def ei(forecast: Forecast) -> np.ndarray:
    """The true expected improvement, of a normal distribution."""
    z = mli(forecast).clip(-40, 40)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return (forecast.mean - forecast.best) * ndtr(z) + forecast.spread * density


def ucb(forecast: Forecast) -> np.ndarray:
    """The upper confidence bound."""
    return forecast.mean + _UCB_DEVIATIONS * forecast.spread


def thompson(forecast: Forecast) -> np.ndarray:
    """A draw from each candidate's own forecast."""
    return forecast.rng.normal(forecast.mean, forecast.spread)


def random(forecast: Forecast) -> np.ndarray:
    return forecast.rng.random(len(forecast.mean))


def auto(forecast: Forecast) -> np.ndarray:
    """An upper confidence bound, with a bonus where few of the neighbours have been measured.

    It explores more as measurements pile up, and the more features there are.
    """
    n_known, n_features = forecast.known.shape
    deviations = np.clip(1.8 + 0.6 * np.log(n_known / 25) + 0.35 * np.log(n_features / 12), 0.5, 3)
    bound = forecast.mean + deviations * forecast.spread
    measured = n_known / (n_known + len(bound))
    if measured < _TOO_FEW_TO_CROWD:
        return bound
    unit = forecast.values.clip(np.median(forecast.values)).std()
    return bound + 3 * measured * unit * unmeasured_share(forecast.known, forecast.candidates)


SCORES: dict[str, Score] = {
    score.__name__: score for score in (auto, mei, mli, mu, ei, ucb, thompson, random)
}
