"""Kernel ridge regression on a distance that feature importances weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.linalg import cho_factor, cho_solve

from labrun import cores
from labrun.models.walks import Walks
from labrun.models.warping import Warp

_ROWS_AT_ONCE = 256


class KernelSettings(NamedTuple):
    is_smooth: bool
    sharpness: float
    """The mean distance between rows, in units of the kernel's length."""
    ridge: float


@dataclass(frozen=True)
class KernelModel:
    """Laplace's kernel on the Manhattan distance or, if smooth, Matérn's 3/2 on the Euclidean.

    The target may have one column or several. Models of format 1 lack the fields with defaults.
    """

    centre: np.ndarray
    weights: np.ndarray
    points: np.ndarray
    length: float
    offset: np.ndarray
    coefficients: np.ndarray
    is_smooth: bool = False
    warp: Warp | None = None
    """Of the features that have a weight."""
    target_warp: Warp | None = None

    @classmethod
    def fit_each(
        cls,
        rows: np.ndarray,
        target: np.ndarray,
        importance: np.ndarray,
        settings: Sequence[KernelSettings],
    ) -> list["KernelModel"]:
        """Fit a model for each setting. A feature's weight is the root of its importance."""
        weights = np.sqrt(importance)
        warp, target_warp = Warp.of(rows[:, weights > 0]), None
        if target.ndim == 1:
            target_warp = Warp.of(target[:, None])
            target = target_warp.apply(target[:, None])[:, 0]
        centre, offset = np.zeros(len(weights)), np.asarray(target.mean(axis=0))
        points = _scaled(rows, centre, weights, warp)
        centred, models = (target - offset).astype(np.float32), {}
        for is_smooth in sorted({each.is_smooth for each in settings}):
            alike = [each for each in settings if each.is_smooth == is_smooth]
            distances = _lower_distances(points, is_smooth)
            mean_distance = 2 * float(distances.mean())
            kernel = distances if len(alike) == 1 else np.empty_like(distances)
            for each in alike:
                length = mean_distance / each.sharpness or 1.0
                for start in range(0, len(points), _ROWS_AT_ONCE):
                    part = np.s_[start : start + _ROWS_AT_ONCE, : start + _ROWS_AT_ONCE]
                    kernel[part] = _similarity(distances[part], length, is_smooth)
                kernel[np.diag_indices(len(kernel))] += each.ridge
                # LAPACK reads the upper triangle of the transpose, and overwrites it with no copy.
                factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
                solution = cho_solve(factor, centred, check_finite=False).astype(float)
                models[each] = cls(
                    centre, weights, points, length, offset, solution, is_smooth, warp, target_warp
                )
        return [models[each] for each in settings]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        scaled = _scaled(rows, self.centre, self.weights, self.warp)

        def predict_part(start: int) -> np.ndarray:
            part = scaled[start : start + _ROWS_AT_ONCE]
            distances = np.empty((len(part), len(self.points)), np.float32)
            _fill_distances(part, self.points, distances, self.is_smooth)
            kernel = _similarity(distances, self.length, self.is_smooth)
            return np.einsum("ij,j...->i...", kernel, self.coefficients)

        return self._in_unit(cores.thread_map(predict_part, range(0, len(rows), _ROWS_AT_ONCE)))

    def predict_walks(self, walks: Walks) -> np.ndarray:
        ends = _scaled(np.vstack([walks.starts, walks.end]), self.centre, self.weights, self.warp)
        scaled = replace(walks.columns(self.weights > 0), starts=ends[:-1], end=ends[-1])
        coefficients = self.coefficients.astype(np.float32)
        tables = scaled.distances(self.points, self.is_smooth)
        return self._in_unit(
            [_similarity(table, self.length, self.is_smooth) @ coefficients for table in tables]
        )

    def _in_unit(self, parts: list[np.ndarray]) -> np.ndarray:
        predicted = np.concatenate(parts) + self.offset
        return self.target_warp.undo(predicted) if self.target_warp else predicted


def _similarity(distances: np.ndarray, length: float, is_smooth: bool) -> np.ndarray:
    exponents = distances * np.float32((-(3**0.5) if is_smooth else -1) / length)
    if not is_smooth:
        return np.exp(exponents, out=exponents)
    kernel = np.exp(exponents)
    kernel *= np.subtract(1, exponents, out=exponents)
    return kernel


def _scaled(
    rows: np.ndarray, centre: np.ndarray, weights: np.ndarray, warp: Warp | None
) -> np.ndarray:
    used = (rows - centre)[:, weights > 0]
    warped = warp.apply(used) if warp else used
    return np.ascontiguousarray(warped * weights[weights > 0], np.float32)


def _lower_distances(points: np.ndarray, is_euclidean: bool) -> np.ndarray:
    """Return the distances below the diagonal, and zeros above it."""
    table = np.zeros((len(points), len(points)), np.float32)

    def fill(start: int) -> None:
        part = slice(start, start + _ROWS_AT_ONCE)
        _fill_distances(points[part], points[: part.stop], table[part], is_euclidean)
        table[part, part] = np.tril(table[part, part])

    cores.thread_map(fill, range(0, len(points), _ROWS_AT_ONCE))
    return table


@njit(cache=True, nogil=True, fastmath=True)
def _fill_distances(
    rows: np.ndarray, points: np.ndarray, table: np.ndarray, is_euclidean: bool
) -> None:
    for j in range(len(points)):  # outermost, so that the few rows stay in the cache
        for i in range(len(rows)):
            total = np.float32(0)
            if is_euclidean:
                for feature in range(rows.shape[1]):
                    difference = rows[i, feature] - points[j, feature]
                    total += difference * difference
                table[i, j] = np.sqrt(total)
            else:
                for feature in range(rows.shape[1]):
                    total += abs(rows[i, feature] - points[j, feature])
                table[i, j] = total
