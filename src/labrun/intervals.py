"""Confidence intervals."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def mean_with_interval(values: Any) -> Interval:
    """Return the mean with Student's 95% interval, which one value alone does not have."""
    values = np.asarray(values, float)
    count, mean = len(values), float(values.mean())
    margin = stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return Interval(mean, float(mean - margin), float(mean + margin))
