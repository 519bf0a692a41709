"""Scoring candidates with fitted surrogates, and choosing a batch."""

import itertools
from dataclasses import dataclass, replace

import numpy as np

from labrun import cores
from labrun.search.acquisition import acquire
from labrun.search.batch import Beliefs
from labrun.search.geometry import thinned
from labrun.search.objective import Objective, Outcome
from labrun.search.strategies import Forecast, Score
from labrun.search.surrogates import Model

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

    def scores(self, rows: np.ndarray, forecasts: np.ndarray, n_left_out: int = 0) -> np.ndarray:
        """Return the scores by fit and row."""
        fits = (
            Forecast(m, s, self.known, self.values, rows, self.rng, n_left_out)
            for m, s in forecasts
        )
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
                scores = believing.scores(
                    rows[novel], now[:, :, novel], len(candidates) - len(novel)
                )
                pick = self._vote(scores, first, novel)
                picks.append(replace(pick, position=int(shortlist[pick.position])))
                eligible, waiting = eligible[eligible != pick.position], [pick.position]
        return picks

    def _vote(self, scores: np.ndarray, forecasts: np.ndarray, eligible: np.ndarray) -> Pick:
        """A tied vote goes to the better predicted mean, and any other tie to the earlier row."""
        votes, (mean, spread) = np.bincount(scores.argmax(axis=1)), forecasts.mean(axis=0)
        leaders = eligible[np.flatnonzero(votes == votes.max())]
        winner = leaders[self.objective.outcomes[0].merit(mean[leaders, 0]).argmax()]
        forecast = map(Outcome.in_unit, self.objective.outcomes, mean[winner], spread[winner])
        predicted, spreads = zip(*forecast, strict=True)
        return Pick(int(winner), predicted, spreads, votes.max())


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
