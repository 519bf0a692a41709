"""Kernel ridge regression on a weighted Manhattan distance."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.linalg import cho_factor, cho_solve

from labrun import cores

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
    def fit(
        cls,
        rows: np.ndarray,
        target: np.ndarray,
        importance: np.ndarray,
        sharpness: float,
        ridge: float,
    ) -> "KernelModel":
        """A feature counts by the root of its importance; length = mean distance / sharpness."""
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        weights = np.divide(
            np.sqrt(importance), spread, out=np.zeros(len(spread)), where=spread > 0
        )
        points = _placed(rows, centre, weights)
        kernel = _distances(points, points)
        length = float(kernel[:: len(kernel) // 300 + 1].mean()) / sharpness or 1.0
        np.exp(np.multiply(kernel, np.float32(-1 / length), out=kernel), out=kernel)
        kernel[np.diag_indices(len(kernel))] += ridge
        # The transpose is the same matrix, in the order that LAPACK can overwrite.
        factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
        offset, scale = np.asarray(target.mean(axis=0)), target.std() or 1.0
        solution = cho_solve(
            factor, ((target - offset) / scale).astype(np.float32), check_finite=False
        )
        return cls(centre, weights, points, length, offset, solution.astype(float) * scale)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        def predict_part(start: int) -> np.ndarray:
            placed = _placed(rows[start : start + _ROWS_AT_ONCE], self.centre, self.weights)
            kernel = np.empty((len(placed), len(self.points)), np.float32)
            _fill_distances(placed, self.points, kernel)
            return np.einsum(
                "ij,j...->i...", np.exp(kernel / np.float32(-self.length)), self.coefficients
            )

        return (
            np.concatenate(cores.thread_map(predict_part, range(0, len(rows), _ROWS_AT_ONCE)))
            + self.offset
        )


def _placed(rows: np.ndarray, centre: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(((rows - centre) * weights)[:, weights > 0], np.float32)


def _distances(rows: np.ndarray, points: np.ndarray) -> np.ndarray:
    table = np.empty((len(rows), len(points)), np.float32)
    parts = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(rows), _ROWS_AT_ONCE)]
    cores.thread_map(lambda part: _fill_distances(rows[part], points, table[part]), parts)
    return table


@njit(cache=True, nogil=True, fastmath=True)
def _fill_distances(rows: np.ndarray, points: np.ndarray, table: np.ndarray) -> None:
    for j in range(len(points)):  # outermost, so that the few rows stay in the cache
        for i in range(len(rows)):
            total = np.float32(0)
            for feature in range(rows.shape[1]):
                total += abs(rows[i, feature] - points[j, feature])
            table[i, j] = total
