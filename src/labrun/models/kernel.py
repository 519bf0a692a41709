"""Kernel ridge regression on a weighted Manhattan distance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy.linalg import cho_factor, cho_solve

from labrun import cores
from labrun.models.walks import Walks

_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class KernelModel:
    """The kernel is exp(−distance / length). The target may have one column or several."""

    centre: np.ndarray
    weights: np.ndarray
    points: np.ndarray
    length: float
    offset: np.ndarray
    coefficients: np.ndarray

    @classmethod
    def fit_each(
        cls,
        rows: np.ndarray,
        target: np.ndarray,
        importance: np.ndarray,
        settings: Sequence[tuple[float, float]],
    ) -> list["KernelModel"]:
        """Fit a model for each sharpness and ridge, on distances that are computed once.

        A feature's weight is the root of its importance. Length is mean distance over sharpness.
        """
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        weights = np.divide(
            np.sqrt(importance), spread, out=np.zeros(len(spread)), where=spread > 0
        )
        points = _scaled(rows, centre, weights)
        distances = _lower_distances(points)
        mean_distance = 2 * float(distances.mean())
        offset, scale = np.asarray(target.mean(axis=0)), target.std() or 1.0
        standardised = ((target - offset) / scale).astype(np.float32)
        kernel = distances if len(settings) == 1 else np.empty_like(distances)
        models = []
        for sharpness, ridge in settings:
            length = mean_distance / sharpness or 1.0
            np.exp(np.multiply(distances, np.float32(-1 / length), out=kernel), out=kernel)
            kernel[np.diag_indices(len(kernel))] += ridge
            # LAPACK reads the upper triangle of the transpose, and overwrites it with no copy.
            factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
            solution = cho_solve(factor, standardised, check_finite=False).astype(float)
            models.append(cls(centre, weights, points, length, offset, solution * scale))
        return models

    def predict(self, rows: np.ndarray) -> np.ndarray:
        def predict_part(start: int) -> np.ndarray:
            scaled = _scaled(rows[start : start + _ROWS_AT_ONCE], self.centre, self.weights)
            kernel = np.empty((len(scaled), len(self.points)), np.float32)
            _fill_distances(scaled, self.points, kernel)
            return np.einsum(
                "ij,j...->i...", np.exp(kernel / np.float32(-self.length)), self.coefficients
            )

        return (
            np.concatenate(cores.thread_map(predict_part, range(0, len(rows), _ROWS_AT_ONCE)))
            + self.offset
        )

    def predict_walks(self, walks: Walks) -> np.ndarray:
        starts, end = ((rows - self.centre) * self.weights for rows in (walks.starts, walks.end))
        scaled = replace(walks, starts=starts, end=end).columns(self.weights > 0)
        coefficients = self.coefficients.astype(np.float32)
        parts = []
        for table in scaled.distances(self.points):
            np.exp(np.multiply(table, np.float32(-1 / self.length), out=table), out=table)
            parts.append(table @ coefficients)
        return np.concatenate(parts) + self.offset


def _scaled(rows: np.ndarray, centre: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(((rows - centre) * weights)[:, weights > 0], np.float32)


def _lower_distances(points: np.ndarray) -> np.ndarray:
    """Return the distances below the diagonal, and zeros above it."""
    table = np.zeros((len(points), len(points)), np.float32)

    def fill(start: int) -> None:
        part = slice(start, start + _ROWS_AT_ONCE)
        _fill_distances(points[part], points[: part.stop], table[part])
        table[part, part] = np.tril(table[part, part])

    cores.thread_map(fill, range(0, len(points), _ROWS_AT_ONCE))
    return table


@njit(cache=True, nogil=True, fastmath=True)
def _fill_distances(rows: np.ndarray, points: np.ndarray, table: np.ndarray) -> None:
    for j in range(len(points)):  # outermost, so that the few rows stay in the cache
        for i in range(len(rows)):
            total = np.float32(0)
            for feature in range(rows.shape[1]):
                total += abs(rows[i, feature] - points[j, feature])
            table[i, j] = total
