"""The search loop, on a pool whose values are known to us but not to the surrogate."""

from dataclasses import dataclass

import numpy as np

from labrun.search.strategies import Score
from labrun.search.surrogates import Surrogate


@dataclass(frozen=True)
class Pick:
    position: int
    predicted: float
    spread: float
    votes: int


@dataclass(frozen=True)
class Searcher:
    surrogate: Surrogate
    score: Score
    n_fits: int

    def choose(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> Pick:
        """Let each fit vote for its best candidate.

        A tied vote goes to the higher predicted mean, and any other tie to the earlier candidate.
        """
        seeds = rng.integers(2**30, size=self.n_fits).tolist()
        forecasts = self.surrogate.forecasts(known, values, candidates, seeds)
        ballots = [self.score(mean, spread, values.max()).argmax() for mean, spread in forecasts]
        votes = np.bincount(ballots, minlength=len(candidates))
        mean, spread = np.mean(forecasts, axis=0)
        winner = int(np.lexsort((-mean, -votes))[0])
        return Pick(winner, mean[winner], spread[winner], votes[winner])

    def search(
        self, features: np.ndarray, values: np.ndarray, start: np.ndarray, rng: np.random.Generator
    ) -> list[Pick]:
        """Pick until a material with the pool's best value is known."""
        known = np.zeros(len(values), dtype=bool)
        known[start] = True
        picks = []
        while values[known].max() < values.max():
            pick = self.choose(features[known], values[known], features[~known], rng)
            position = int(np.flatnonzero(~known)[pick.position])
            picks.append(Pick(position, pick.predicted, pick.spread, pick.votes))
            known[position] = True
        return picks


def picks_by_chance(values: np.ndarray, n_start: int) -> float:
    """Return the mean number of picks that random search needs, when no optimum starts as known."""
    return (len(values) - n_start + 1) / (np.count_nonzero(values == values.max()) + 1)
