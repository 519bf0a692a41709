"""The search loop, on a pool whose values are known to us but not to the surrogate."""

from dataclasses import dataclass, replace

import numpy as np

from labrun.search import strategies
from labrun.search.strategies import Outlook, Score
from labrun.search.surrogates import Surrogate

_SHARE_BLOCKED_BY_A_PICK = 0.05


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
    batch_size: int = 1

    def choose(
        self,
        known: np.ndarray,
        values: np.ndarray,
        candidates: np.ndarray,
        rng: np.random.Generator,
    ) -> list[Pick]:
        """Choose a batch. For each pick, every fit votes for its best candidate.

        A tied vote goes to the higher predicted mean, and any other tie to the earlier candidate.
        """
        size = min(self.batch_size, len(candidates))
        if self.score is strategies.random:
            return [Pick(i, np.nan, np.nan, 0) for i in rng.permutation(len(candidates))[:size]]
        seeds = rng.integers(2**30, size=self.n_fits).tolist()
        forecasts = self.surrogate.forecasts(known, values, candidates, seeds)
        scores = np.array([self.score(Outlook(*fit, values.max(), rng)) for fit in forecasts])
        mean, spread = np.mean(forecasts, axis=0)
        eligible, picks = np.arange(len(candidates)), []
        for left in reversed(range(size)):
            votes = np.bincount(scores[:, eligible].argmax(axis=1), minlength=len(eligible))
            winner = eligible[np.lexsort((-mean[eligible], -votes))[0]]
            picks.append(Pick(int(winner), mean[winner], spread[winner], votes.max()))
            if left:
                eligible = _away_from(winner, eligible[eligible != winner], candidates, left)
        return picks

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


def _away_from(pick: int, eligible: np.ndarray, candidates: np.ndarray, needed: int) -> np.ndarray:
    """Keep a batch diverse, by barring the candidates nearest to a pick from the rest of it."""
    scale = candidates.std(axis=0)
    distance = (
        np.abs(candidates[eligible] - candidates[pick]) / np.where(scale > 0, scale, 1)
    ).sum(axis=1)
    barred = min(
        int(_SHARE_BLOCKED_BY_A_PICK * len(candidates)), (len(eligible) - needed) // (needed + 1)
    )
    return np.sort(eligible[distance.argsort(kind="stable")[barred:]])
