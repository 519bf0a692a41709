"""The search loop: fit the surrogate, score the candidates, choose a batch, and repeat."""

import itertools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from labrun import cores
from labrun.search import strategies
from labrun.search.acquisition import acquire
from labrun.search.batch import Beliefs
from labrun.search.config import SearchConfig
from labrun.search.geometry import thinned
from labrun.search.objective import MAXIMISE, Objective
from labrun.search.strategies import Forecast, Score
from labrun.search.surrogates import Model, Surrogate

_SHORTLIST = 1_500
_LEAST_NOVELTY = 0.6  # a row with less of its variance left, against most, repeats the batch


@dataclass(frozen=True)
class Pick:
    """`predicted` and `spread` have a value for each outcome."""

    position: int
    predicted: tuple[float, ...]
    spread: tuple[float, ...]
    votes: int


@dataclass(frozen=True)
class Recommender:
    """Surrogates fitted to the measured rows, one an outcome, and the strategy that uses them."""

    objective: Objective
    score: Score
    known: np.ndarray
    values: np.ndarray
    models: list[Model]
    rng: np.random.Generator

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return an array by fit, by mean or spread, by row and by outcome."""
        forecasts = np.stack([model(rows) for model in self.models], axis=-1)
        forecasts[:, 0] *= [outcome.direction or 1 for outcome in self.objective.outcomes]
        return forecasts

    def scores(self, rows: np.ndarray, forecasts: np.ndarray) -> np.ndarray:
        """Return the scores by fit and row."""
        fits = (Forecast(m, s, self.known, self.values, rows, self.rng) for m, s in forecasts)
        return np.array([acquire(self.score, self.objective, fit) for fit in fits])

    def batch(
        self,
        size: int,
        candidates: np.ndarray,
        forecasts: np.ndarray,
        scores: np.ndarray,
        pending: np.ndarray,
    ) -> list[Pick]:
        """Pick one by one, as if the pending rows and earlier picks had come out as predicted."""
        if size == 1 and not len(pending):
            return [self._vote(scores, forecasts, np.arange(len(candidates)))]
        best, others = np.split(ranking(scores), [_SHORTLIST + size])
        shortlist = np.sort(np.concatenate([best, thinned(others, _SHORTLIST)]))
        rows, first = np.vstack([candidates[shortlist], pending]), forecasts[:, :, shortlist]
        if len(pending):
            first = np.concatenate([first, self.predict(pending)], axis=2)
        waiting, size = list(range(len(shortlist), len(rows))), min(size, len(shortlist))
        believing, now, eligible, picks = self, first.copy(), np.arange(len(shortlist)), []
        with cores.one_blas_thread():
            beliefs = [
                Beliefs(known, values, rows, size + len(pending))
                for known, values in by_outcome(self.objective, self.known, self.values)
            ]
            for _ in range(size):
                for outcome, row in itertools.product(beliefs, waiting):
                    outcome.believe(row)
                variance_left = np.column_stack([outcome.variance_left for outcome in beliefs])
                now[:, 1] = first[:, 1] * np.sqrt(variance_left)
                believing = replace(
                    believing,
                    known=np.vstack([believing.known, rows[waiting]]),
                    values=np.vstack([believing.values, first[:, 0, waiting].mean(axis=0)]),
                )
                left = variance_left[eligible, 0]
                novel = eligible[left >= _LEAST_NOVELTY * np.median(left)]
                pick = self._vote(believing.scores(rows[novel], now[:, :, novel]), first, novel)
                picks.append(replace(pick, position=int(shortlist[pick.position])))
                eligible, waiting = eligible[eligible != pick.position], [pick.position]
        return picks

    def _vote(self, scores: np.ndarray, forecasts: np.ndarray, eligible: np.ndarray) -> Pick:
        """A tied vote goes to the better predicted mean, and any other tie to the earlier row."""
        votes, (mean, spread) = np.bincount(scores.argmax(axis=1)), forecasts.mean(axis=0)
        leaders = eligible[np.flatnonzero(votes == votes.max())]
        winner = leaders[self.objective.outcomes[0].merit(mean[leaders, 0]).argmax()]
        return Pick(int(winner), tuple(mean[winner]), tuple(spread[winner]), votes.max())


def ranking(scores: np.ndarray) -> np.ndarray:
    """Return the positions of the rows, from the highest mean score down."""
    return np.argsort(-scores.clip(-1e300, 1e300).mean(axis=0), kind="stable")


def by_outcome(
    objective: Objective, known: np.ndarray, values: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each outcome's measured rows and values, negated where lower is better."""
    return [
        (known[~np.isnan(column)], (outcome.direction or 1) * column[~np.isnan(column)])
        for outcome, column in zip(objective.outcomes, values.T, strict=True)
    ]


@dataclass(frozen=True)
class Searcher:
    """`values` has a column an outcome of the objective, or is the one outcome's vector."""

    surrogate: Surrogate
    score: Score
    n_fits: int
    batch_size: int = 1
    objective: Objective = MAXIMISE

    @classmethod
    def of(cls, sl: SearchConfig, name: str, surrogate: Surrogate, objective: Objective) -> Self:
        surrogate, n_fits = surrogate.for_strategy(name, sl.n_fits)
        return cls(surrogate, strategies.named(name), n_fits, sl.batch_size, objective)

    def fit(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> Recommender:
        seeds, values = rng.integers(2**30, size=self.n_fits).tolist(), np.c_[values]
        measured = by_outcome(self.objective, known, values)
        models = [self.surrogate.fit(*each, candidates, seeds) for each in measured]
        return Recommender(self.objective, self.score, known, values, models, rng)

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
