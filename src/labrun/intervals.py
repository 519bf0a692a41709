"""Confidence intervals."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def mean_with_interval(values: Any, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
    """Return the mean with Student's 95% interval, cut to the bounds. One value has none."""
    values = np.asarray(values, float)
    count, mean = len(values), float(values.mean())
    margin = stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return Interval(mean, *np.clip([mean - margin, mean + margin], *bounds).tolist())
