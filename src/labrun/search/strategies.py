"""The scores by which a candidate is chosen. The search always maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from labrun import cores
from labrun.errors import ConfigError
from labrun.search.config import STRATEGIES
from labrun.search.geometry import Scaling, matern, thinned, variables_of
from labrun.targets import locate

_UCB_DEVIATIONS = 2.0
_WELL_MEASURED = 0.2
_MOST_NEIGHBOURS, _NEIGHBOURHOOD = 500, 0.45


class Forecast(NamedTuple):
    """Each candidate's predicted mean and spread, the measured rows, and their values."""

    mean: np.ndarray
    spread: np.ndarray
    known: np.ndarray
    values: np.ndarray
    candidates: np.ndarray
    rng: np.random.Generator
    n_left_out: int = 0
    """The candidates that there are besides these."""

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
    """Expected improvement, until a good part of the pool is measured.

    From then on it is an upper confidence bound, which is bolder the more measurements and
    variables there are, with a bonus for candidates whose neighbours are unmeasured.
    """
    n_known, n_variables = len(forecast.known), variables_of(forecast.known)[-1] + 1
    measured = n_known / (n_known + len(forecast.mean) + forecast.n_left_out)
    if measured < _WELL_MEASURED:
        return ei(forecast)
    beta = np.clip(1.8 + 0.6 * np.log(n_known / 25) + 0.35 * np.log(n_variables / 12), 0.5, 3)
    bound = forecast.mean + beta * forecast.spread
    unit = forecast.values.clip(np.median(forecast.values)).std()
    return bound + 3 * measured * unit * unmeasured_share(forecast.known, forecast.candidates)


def unmeasured_share(known: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Return, for each candidate, the share of its neighbours that nobody has measured."""
    scaling, overall = (
        Scaling.of(known, candidates),
        len(candidates) / (len(known) + len(candidates)),
    )
    stretch = np.float32((5 / (scaling.variables[-1] + 1)) ** 0.5 / _NEIGHBOURHOOD)
    measured, unmeasured = (scaling(rows) * stretch for rows in (known, candidates))
    samples = [(thinned(rows, _MOST_NEIGHBOURS), len(rows)) for rows in (measured, unmeasured)]

    def share(part: slice) -> np.ndarray:
        done, around = (matern(unmeasured[part], rows).mean(axis=1) * n for rows, n in samples)
        around = (around - 1).clip(0)  # less the candidate itself
        return (around + 0.1 * overall) / (around + done + 0.1)

    return cores.by_blocks(share, len(candidates))


def named(name: str) -> Score:
    """Return a built-in strategy, or the user's function of a dotted name."""
    if name in STRATEGIES:
        return locate(f"{__name__}.{name}")
    function = locate(name)

    def checked(forecast: Forecast) -> np.ndarray:
        scores = np.asarray(function(forecast), float)
        if scores.shape != forecast.mean.shape or np.isnan(scores).any():
            raise ConfigError(f"{name} must return one number, not NaN, for each candidate.")
        return scores

    return checked
