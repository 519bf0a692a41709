"""Scores for candidates when there are several targets, a value to match, or limits."""

import numpy as np

from labrun import cores
from labrun.search import strategies
from labrun.search.objective import Objective
from labrun.search.pareto import OpenRegion
from labrun.search.strategies import Forecast, Score

_MARGIN = 0.1  # of each target's range: how far the reference point is below the worst result
_MOST_BOXES = 2_000
_DRAWS = 32


def acquire(score: Score, objective: Objective, forecast: Forecast) -> np.ndarray:
    """Score a forecast whose `mean`, `spread` and `values` have a column an outcome."""
    if objective.is_plain:
        sign = objective.outcomes[0].direction
        mean, values = sign * forecast.mean[:, 0], sign * forecast.values[:, 0]
        return score(forecast._replace(mean=mean, spread=forecast.spread[:, 0], values=values))
    if score in (strategies.auto, strategies.ei):
        # Logs still rank the candidates when all are far outside the limits.
        logs = np.log(hypervolume_improvement(objective, forecast).clip(1e-300))
        for i, outcome in enumerate(objective.outcomes):
            if outcome.is_limited:
                logs += outcome.log_chance(forecast.mean[:, i], forecast.spread[:, i])
        return logs
    return score(_scalarised(objective, forecast))


def hypervolume_improvement(objective: Objective, forecast: Forecast) -> np.ndarray:
    """Return the expected gain in hypervolume, which for one target is expected improvement.

    With independent targets, the gain in a box is a product of one-dimensional expectations.
    """
    reference, extent = _reference(objective, forecast.values)
    region = OpenRegion(reference)
    region.add_all(objective.merits(forecast.values[objective.counts(forecast.values)]))
    sizes = (np.minimum(region.high, reference + 2 * extent) - region.low).prod(axis=1)
    largest = np.argsort(-sizes, kind="stable")[:_MOST_BOXES]
    corners = np.stack([region.low[largest], region.high[largest]])
    edges = [np.unique(corners[..., i], return_inverse=True) for i in range(len(reference))]

    def gain(part: slice) -> np.ndarray:
        mean, spread = forecast.mean[part], forecast.spread[part]
        volumes = np.ones((len(largest), len(mean)))
        for i, (levels, (low, high)) in enumerate(edges):
            excess = np.zeros((len(levels), len(mean)))  # the last level is infinite
            excess[:-1] = objective.outcomes[i].expected_excess(
                mean[:, i], spread[:, i], levels[:-1, None]
            )
            volumes *= (excess[low] - excess[high]) / extent[i]
        return volumes.sum(axis=0)

    return cores.by_blocks(gain, len(forecast.mean))


def _reference(objective: Objective, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    merits = objective.merits(values)
    worst, best = np.nanmin(merits, axis=0), np.nanmax(merits, axis=0)
    extent = np.where(best > worst, best - worst, 1)
    return worst - _MARGIN * extent, extent


def _scalarised(objective: Objective, forecast: Forecast) -> Forecast:
    """Forecast one number: the lowest of the randomly weighted merits, or 0 outside the limits."""
    reference, extent = _reference(objective, forecast.values)
    weights = forecast.rng.dirichlet(np.ones(len(extent))) * extent
    half = forecast.rng.normal(size=(_DRAWS // 2, 1, len(objective.outcomes)))
    noise = np.concatenate([half, -half])

    def utility(values: np.ndarray) -> np.ndarray:
        lowest = ((objective.merits(values) - reference) / weights).min(axis=-1)
        return np.where(objective.counts(values), lowest, 0)

    def moments(part: slice) -> np.ndarray:
        draws = utility(forecast.mean[part] + forecast.spread[part] * noise)
        return np.column_stack([draws.mean(axis=0), draws.std(axis=0)])

    mean, spread = cores.by_blocks(moments, len(forecast.mean)).T
    return forecast._replace(mean=mean, spread=spread, values=utility(forecast.values))
