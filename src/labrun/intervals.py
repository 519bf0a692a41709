"""Confidence intervals."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def corrected_interval(differences: Any, test_to_train: float) -> Interval:
    """Return the 95% interval of the corrected resampled t test (Nadeau and Bengio, 2003)."""
    count, mean = len(differences), float(np.mean(differences))
    variance = np.var(differences, ddof=1) * (1 / count + test_to_train)
    margin = float(stdtrit(count - 1, 0.975) * variance**0.5)
    return Interval(mean, mean - margin, mean + margin)


def mean_with_interval(values: Any, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
    """Return the mean with Student's 95% interval, cut to the bounds. One value has none."""
    values = np.asarray(values, float)
    count, mean = len(values), float(values.mean())
    margin = stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return Interval(mean, *np.clip([mean - margin, mean + margin], *bounds).tolist())
