"""A Gaussian process with fitted length scales and noise."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import minimize

from labrun.search.geometry import distances, in_a_category, matern, thinned

# The priors are log-normal. The widths are of the inverse squared length scales, and of the noise.
_NOISE, _NOISE_WIDTH, _LENGTH_WIDTH = 0.05, 1.0, 0.7
_FEW_VARIABLES = 5  # past this the priors narrow, since few rows cannot settle many scales
_SHARE_BY_IMPORTANCE = 0.3
_LEVELS_VARIANCE = 3.0
_JITTER = 1e-4
_STEPS = 8
# The cost grows with the cube of the rows, so larger tables give their best rows and a sample.
_MOST_ROWS, _MOST_ROWS_TUNED = 300, 150


@dataclass(frozen=True)
class Kernel:
    """Matérn 5/2 of the stretched columns, plus an additive effect for each level of a category."""

    stretch: np.ndarray
    effects: np.ndarray
    """The variance of each column's additive effect."""

    def __call__(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        stretch, effects = self.stretch.astype(rows.dtype), self.effects.astype(rows.dtype)
        covariance = matern(rows * stretch, others * stretch)
        if effects.any():
            covariance += rows @ (others * effects).T
        return covariance

    def variance(self, rows: np.ndarray) -> np.ndarray:
        return 1 + rows**2 @ self.effects.astype(rows.dtype)


class Process:
    """The posterior for a given kernel and noise. Its mean and variance are estimated."""

    def __init__(self, rows: np.ndarray, values: np.ndarray, kernel: Kernel, noise: float) -> None:
        self.rows, self.kernel, self.noise = rows, kernel, noise
        covariance = kernel(rows, rows) + (noise + _JITTER) * np.eye(len(rows))
        self.whiten = dtrtri(dpotrf(covariance, lower=True)[0], lower=True)[0]
        ones, white = self.whiten.sum(axis=1), self.whiten @ values
        self.level = ones @ white / (ones @ ones)
        self.white = white - self.level * ones
        self.variance = self.white @ self.white / len(rows) or 1.0

    @classmethod
    def fit(
        cls, rows: np.ndarray, values: np.ndarray, variables: np.ndarray, importance: np.ndarray
    ) -> "Process":
        """Find the most probable length scales and noise, for standardised rows.

        The more important a column, the shorter the prior expects its length scale to be.
        """
        shares = np.bincount(variables, importance)
        count, rows = len(shares), rows.astype(float)
        weights = _SHARE_BY_IMPORTANCE * shares + (1 - _SHARE_BY_IMPORTANCE) / count
        typical = 5 * weights / (1.1 * (count / 12) ** 0.4) ** 2
        effects = _LEVELS_VARIANCE * weights[variables] * in_a_category(variables)
        # The logs are of all length scales together, of the noise, and of each length scale.
        widths = np.array([_LENGTH_WIDTH, _NOISE_WIDTH, *[_LENGTH_WIDTH] * count])
        widths *= min(_FEW_VARIABLES / count, 1)

        def process(logs: np.ndarray, kept: np.ndarray) -> "Process":
            factors = np.exp((widths * logs).clip(-10, 10))  # a line search may try a wild step
            stretch = np.sqrt(typical * factors[0] * factors[2:])[variables]
            return cls(rows[kept], values[kept], Kernel(stretch, effects), _NOISE * factors[1])

        def loss(logs: np.ndarray, kept: np.ndarray) -> tuple[float, np.ndarray]:
            misfit, by_weight, by_noise = process(logs, kept).negative_log_likelihood()
            own = np.bincount(variables, by_weight)
            return misfit + logs @ logs / 2, logs + widths * np.append([own.sum(), by_noise], own)

        best = minimize(
            loss,
            np.zeros(count + 2),
            (subset(values, _MOST_ROWS_TUNED),),
            "L-BFGS-B",
            jac=True,
            options={"maxfun": _STEPS, "ftol": 1e-3},
        )
        return process(best.x, subset(values))

    def negative_log_likelihood(self) -> tuple[float, np.ndarray, float]:
        """Return it, with its slopes by the log of each squared stretch and of the noise."""
        rows, weights = self.rows * self.kernel.stretch, self.whiten.T @ self.white
        misfit = len(rows) / 2 * np.log(self.variance) - np.log(self.whiten.diagonal()).sum()
        excess = self.whiten.T @ self.whiten - np.outer(weights, weights / self.variance)
        by_noise = self.noise * excess.trace() / 2
        apart = distances(rows, rows)
        excess *= (1 + apart) * np.exp(-apart) / 3
        by_weight = ((rows * (excess @ rows)).sum(axis=0) - excess.sum(axis=1) @ rows**2) / 2
        return misfit, by_weight, by_noise

    def leave_one_out_errors(self) -> np.ndarray:
        return self.whiten.T @ self.white / (self.whiten**2).sum(axis=0)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return the mean and the spread, without the noise, as two columns."""
        explained = self.explained(rows)
        left = (self.kernel.variance(rows) - np.einsum("ij,ij->i", explained, explained)).clip(0)
        mean = self.level + explained @ self.white.astype(np.float32)
        return np.column_stack([mean, np.sqrt(self.variance * left)])

    def explained(self, rows: np.ndarray) -> np.ndarray:
        """Return vectors whose products are the part of the covariance that the data explain."""
        known, whiten = self.rows.astype(rows.dtype), self.whiten.astype(rows.dtype)
        return self.kernel(rows, known) @ whiten.T


def subset(values: np.ndarray, most: int = _MOST_ROWS) -> np.ndarray:
    """Return the positions of the rows that a process is fitted on."""
    best, rest = np.split(np.argsort(-values, kind="stable"), [most // 2])
    return np.concatenate([best, thinned(rest, most // 2)])
