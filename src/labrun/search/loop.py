"""The search loop: fit the surrogate, score the candidates, choose a batch, and repeat."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labrun.search import strategies
from labrun.search.config import SearchConfig
from labrun.search.objective import MAXIMISE, Objective
from labrun.search.recommender import Pick, Recommender, by_outcome
from labrun.search.strategies import Score
from labrun.search.surrogates import Surrogate


@dataclass(frozen=True)
class Searcher:
    """`values` has a column an outcome of the objective, or is the one outcome's vector."""

    surrogate: Surrogate
    score: Score
    n_fits: int
    batch_size: int = 1
    objective: Objective = MAXIMISE
    scale: str = "linear"

    @classmethod
    def of(
        cls, sl: SearchConfig, name: str, surrogate: Surrogate, objective: Objective, scale: str
    ) -> Self:
        surrogate, n_fits = surrogate.for_strategy(name, sl.n_fits)
        return cls(surrogate, strategies.named(name), n_fits, sl.batch_size, objective, scale)

    def fit(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> Recommender:
        seeds, values = rng.integers(2**30, size=self.n_fits).tolist(), np.c_[values]
        outcomes = zip(self.objective.outcomes, values.T, strict=True)
        objective = Objective(tuple(each.on_scale(self.scale, column) for each, column in outcomes))
        values = objective.scaled(values)
        measured = by_outcome(objective, known, values)
        models = [self.surrogate.fit(*each, candidates, seeds) for each in measured]
        return Recommender(objective, self.score, known, values, models, rng)

    def choose(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> list[Pick]:
        if self.score is strategies.random:
            drawn = rng.permutation(len(candidates))[: self.batch_size]
            nothing = (np.nan,) * len(self.objective.outcomes)
            return [Pick(position, nothing, nothing, 0) for position in drawn]
        fitted = self.fit(known, values, candidates, rng)
        forecasts = fitted.predict(candidates)
        scores = fitted.scores(candidates, forecasts)
        return fitted.batch(self.batch_size, candidates, forecasts, scores, known[:0])

    def search(
        self,
        features: np.ndarray,
        values: np.ndarray,
        start: np.ndarray,
        rng: np.random.Generator,
        budget: int | None = None,
    ) -> list[Pick]:
        """Measure until the budget is spent or, without one, until the pool's best is known."""
        known, values = np.isin(np.arange(len(values)), start), np.c_[values]
        best = np.flatnonzero(self.objective.best_rows(values))
        ties = np.unique(self.objective.merits(values[best]), axis=0, return_inverse=True)[1]
        picks: list[Pick] = []

        def is_over() -> bool:
            if budget:
                return len(picks) >= budget or bool(known.all())
            return bool(np.bincount(ties, known[best]).all())

        while not is_over():
            unknown = np.flatnonzero(~known)
            for pick in self.choose(features[known], values[known], features[unknown], rng):
                picks.append(replace(pick, position=int(unknown[pick.position])))
                known[picks[-1].position] = True
        return picks[:budget]
