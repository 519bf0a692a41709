"""Choosing several candidates at once."""

import numpy as np

from labrun import cores
from labrun.search.gaussian_process import Process
from labrun.search.geometry import Scaling, distances, thinned

_NUGGET = 0.02  # a believed result leaves this share of the variance, so that no update is singular
_MOST_ROWS_COMPARED = 1_000


class Beliefs:
    """The share of each row's variance that is left once some of the rows are measured.

    A surrogate gives each row's mean and spread, but not how two rows vary together. That comes
    from a Gaussian process of the measured rows.
    """

    def __init__(self, known: np.ndarray, values: np.ndarray, rows: np.ndarray, most: int) -> None:
        scaling = Scaling.of(known, rows)
        sizes = np.bincount(scaling.variables)
        equal = 1 / len(sizes) / sizes[scaling.variables]
        process = Process.fit(scaling(known), values, scaling.variables, equal)
        self._rows, self._kernel = scaling(rows).astype(float), process.kernel
        self._explained = process.explained(self._rows)
        variance = process.kernel.variance(self._rows) - (self._explained**2).sum(axis=1)
        self._deviation = np.sqrt(variance.clip(1e-9))
        self._updates, self._count = np.empty((most, len(rows))), 0
        self.variance_left = np.ones(len(rows))

    def believe(self, row: int) -> None:
        covariance = self._kernel(self._rows, self._rows[[row]])[:, 0]
        covariance -= self._explained @ self._explained[row]
        earlier = self._updates[: self._count]
        correlation = (covariance / self._deviation / self._deviation[row]).clip(-1, 1)
        update = correlation - earlier[:, row] @ earlier
        update /= np.sqrt(self.variance_left[row] + _NUGGET)
        limit = np.sqrt(self.variance_left)  # which only rounding could pass
        self._updates[self._count] = update = update.clip(-limit, limit)
        self._count += 1
        self.variance_left = (self.variance_left - update**2).clip(0)


def space_filling(tried: np.ndarray, candidates: np.ndarray, size: int, seed: int) -> list[int]:
    """Pick rows that, with those tried, are distributed like the candidates.

    Each pick lowers the energy distance between the two most (Mak and Joseph's support points).
    """
    order = np.random.default_rng(seed).permutation(len(candidates))[: 4 * _MOST_ROWS_COMPARED]
    scaling = Scaling.of(tried, candidates)
    rows, taken = scaling(candidates[order]), scaling(thinned(tried, _MOST_ROWS_COMPARED))
    with cores.one_blas_thread():
        to_all = distances(rows, rows[:_MOST_ROWS_COMPARED]).mean(axis=1)
        to_taken, picks = distances(rows, taken).sum(axis=1), []
        for count in range(len(taken), len(taken) + min(size, len(rows))):
            picks.append(int((to_all - to_taken / max(count, 1)).argmin()))
            to_taken += distances(rows, rows[picks[-1:]])[:, 0]
            to_all[picks[-1]] = np.inf
    return order[picks].tolist()
