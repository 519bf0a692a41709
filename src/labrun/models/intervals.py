"""Conformal prediction intervals, calibrated on the errors of test rows."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.models.interfaces import PredictsSpread
from labrun.models.scales import from_logs
from labrun.models.voting import SKLEARN_FORESTS, tree_predictions

LEVEL = 0.9


def predict_with_scale(
    pipeline: Pipeline, inputs: pd.DataFrame, is_log: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return predictions, and how hard each row is: a forest's disagreement, and otherwise 1.

    If the pipeline learned logs, predictions are in the target's unit and hardness in decades.
    """
    encoded, model = pipeline[0].transform(inputs), pipeline[-1]
    if isinstance(model, PredictsSpread):
        predicted, scale = model.predict_with_spread(encoded)
    elif isinstance(model, SKLEARN_FORESTS):
        by_tree = tree_predictions(model, encoded)
        predicted, scale = by_tree.mean(axis=0), by_tree.std(axis=0)
    else:
        predicted, scale = model.predict(encoded), np.ones(len(inputs))
    return from_logs(predicted) if is_log else predicted, scale


@dataclass(frozen=True)
class Calibration:
    """The sorted errors of unseen rows, each divided by its scale plus the floor."""

    scores: np.ndarray
    floor: float
    is_log: bool = False
    """Whether the errors are in decades."""
    lowest: float = -math.inf
    """No bound of an interval is below this."""

    @classmethod
    def of(
        cls, errors: np.ndarray, scale: np.ndarray, is_log: bool = False, lowest: float = -math.inf
    ) -> "Calibration":
        # Trees can agree and all be wrong, so no row counts as perfectly easy.
        floor = 0.2 * float(scale.mean()) or 1.0
        return cls(np.sort(np.abs(errors) / (scale + floor)), floor, is_log, lowest)

    def interval(
        self, predicted: np.ndarray, scale: np.ndarray, level: float = LEVEL
    ) -> np.ndarray:
        """Return the lower bounds and the upper bounds, in the target's unit."""
        margins = np.outer([-1, 1], self.half_width(scale, level))
        with np.errstate(over="ignore"):
            bounds = predicted * 10**margins if self.is_log else predicted + margins
        return bounds.clip(self.lowest)

    def half_width(self, scale: np.ndarray, level: float = LEVEL) -> np.ndarray:
        """Return the intervals' half widths: infinite if the errors are too few for the level."""
        rank = math.ceil((len(self.scores) + 1) * level - 1e-9)
        return (scale + self.floor) * (
            self.scores[rank - 1] if rank <= len(self.scores) else np.inf
        )
