"""Whether a numeric target is learned as it is, or as its logarithm."""

import numpy as np
import pandas as pd

from labrun.errors import DataError

_FEWEST_DECADES = 2.5  # from the 10th percentile to the 90th
_FEWEST_DECADES_ABOVE_MEDIAN = 0.7


def is_log_scale(setting: str, values: pd.Series) -> bool:
    """Apply `dataset.scale` to a target's measured values. Gaps do not count."""
    values = values.dropna()
    if setting == "log" and (count := (values <= 0).sum()):
        raise DataError(
            f"dataset.scale=log needs positive values, but {values.name!r} is 0 or less in "
            f"{count:,} rows. Set them aside with dataset.target_above=0, or use "
            "dataset.scale=linear."
        )
    if setting != "auto" or values.empty or (values <= 0).any():
        return setting == "log"
    # Each end is rounded inwards, so that one outlier cannot decide in a small table.
    logs = np.log10(values.astype(float))
    low, high = logs.quantile(0.1, "higher"), logs.quantile(0.9, "lower")
    # Yields with some failures near zero span decades too, but most of them are large.
    return bool(
        high - low >= _FEWEST_DECADES and high - logs.median() >= _FEWEST_DECADES_ABOVE_MEDIAN
    )


def from_logs(logs: np.ndarray) -> np.ndarray:
    """Undo log10. A wild extrapolation stays a positive number whose square is finite."""
    return 10 ** np.clip(logs, -150, 150, dtype=float)


def log_note(name: str) -> str:
    return (
        f"{name!r} is learned on a log scale, where errors are factors. "
        "dataset.scale=linear learns the values themselves."
    )
