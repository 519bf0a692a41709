"""The search loop: forecast the candidates, choose a batch, measure it, and repeat."""

from dataclasses import dataclass, replace

import numpy as np

from labrun.search import strategies
from labrun.search.strategies import Forecast, Score
from labrun.search.surrogates import Surrogate

_SHARE_BARRED_BY_A_PICK = 0.05


@dataclass(frozen=True)
class Pick:
    position: int
    predicted: float
    spread: float
    votes: int


@dataclass(frozen=True)
class Ranking:
    """The candidates' forecasts, and their scores with a row a fit."""

    mean: np.ndarray
    spread: np.ndarray
    scores: np.ndarray

    @classmethod
    def at_random(cls, count: int, rng: np.random.Generator) -> "Ranking":
        nothing = np.full(count, np.nan)
        return cls(nothing, nothing, rng.random((1, count)))

    def batch(
        self, size: int, candidates: np.ndarray, pending: np.ndarray | None = None
    ) -> list[Pick]:
        """For each pick, every fit votes for its best candidate.

        A tied vote goes to the higher predicted mean, and any other tie to the earlier candidate.
        To keep the batch diverse, each pick and pending row bars the candidates nearest to it.
        """
        size, eligible = min(size, len(candidates)), np.arange(len(candidates))
        neighbours, picks = list(() if pending is None else pending), []
        if neighbours or size > 1:
            scale = np.where(np.ptp(candidates, axis=0) > 0, candidates.std(axis=0), np.inf)
            places = ((candidates - candidates[0]) / scale).astype(np.float32)
            lengths = np.einsum("ij,ij->i", places, places)
            barred = int(
                len(candidates) * min(_SHARE_BARRED_BY_A_PICK, 0.5 / (size + len(neighbours)))
            )
        for left in range(size, 0, -1):
            while neighbours:
                place = ((neighbours.pop() - candidates[0]) / scale).astype(np.float32)
                distance = (lengths - 2 * np.einsum("ij,j->i", places, place))[eligible]
                nearest_first = distance.argsort(kind="stable")
                eligible = np.sort(eligible[nearest_first[min(barred, len(eligible) - left) :]])
            votes = np.bincount(self.scores[:, eligible].argmax(axis=1), minlength=len(eligible))
            leaders = eligible[votes == votes.max()]
            winner = leaders[self.mean[leaders].argmax()]
            picks.append(Pick(int(winner), self.mean[winner], self.spread[winner], votes.max()))
            eligible = eligible[eligible != winner]
            neighbours.append(candidates[winner])
        return picks


@dataclass(frozen=True)
class Searcher:
    surrogate: Surrogate
    score: Score
    n_fits: int
    batch_size: int = 1

    def rank(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> Ranking:
        seeds = rng.integers(2**30, size=self.n_fits).tolist()
        forecasts = self.surrogate.forecasts(known, values, candidates, seeds)
        per_fit = (Forecast(*fit, known, values, candidates, rng) for fit in forecasts)
        mean, spread = np.mean(forecasts, axis=0)
        return Ranking(mean, spread, np.array([self.score(forecast) for forecast in per_fit]))

    def choose(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> list[Pick]:
        if self.score is strategies.random:
            drawn = rng.permutation(len(candidates))[: self.batch_size]
            return [Pick(position, np.nan, np.nan, 0) for position in drawn]
        return self.rank(known, values, candidates, rng).batch(self.batch_size, candidates)

    def search(
        self,
        features: np.ndarray,
        values: np.ndarray,
        start: np.ndarray,
        rng: np.random.Generator,
        budget: int | None = None,
    ) -> list[Pick]:
        """Measure until the budget is spent or, without one, until the pool's best is known."""
        known = np.zeros(len(values), dtype=bool)
        known[start] = True
        picks: list[Pick] = []

        def is_over() -> bool:
            if budget:
                return len(picks) >= budget or bool(known.all())
            return values[known].max() == values.max()

        while not is_over():
            unknown = np.flatnonzero(~known)
            for pick in self.choose(features[known], values[known], features[unknown], rng):
                picks.append(replace(pick, position=int(unknown[pick.position])))
                known[picks[-1].position] = True
        return picks[:budget]
