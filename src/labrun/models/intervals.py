"""Conformal prediction intervals, calibrated on the errors of test rows."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.models.interfaces import PredictsSpread
from labrun.models.voting import SKLEARN_FORESTS, tree_predictions

LEVEL = 0.9


def predict_with_scale(pipeline: Pipeline, inputs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Return predictions, and how hard each row is: a forest's disagreement, and otherwise 1."""
    encoded, model = pipeline[0].transform(inputs), pipeline[-1]
    if isinstance(model, PredictsSpread):
        return model.predict_with_spread(encoded)
    if isinstance(model, SKLEARN_FORESTS):
        by_tree = tree_predictions(model, encoded)
        return by_tree.mean(axis=0), by_tree.std(axis=0)
    return model.predict(encoded), np.ones(len(inputs))


@dataclass(frozen=True)
class Calibration:
    """The sorted errors of unseen rows, each divided by its scale plus the floor."""

    scores: np.ndarray
    floor: float

    @classmethod
    def of(cls, errors: np.ndarray, scale: np.ndarray) -> "Calibration":
        # Trees can agree and all be wrong, so no row counts as perfectly easy.
        floor = 0.2 * float(scale.mean()) or 1.0
        return cls(np.sort(np.abs(errors) / (scale + floor)), floor)

    def half_width(self, scale: np.ndarray, level: float = LEVEL) -> np.ndarray:
        """Return the intervals' half widths: infinite if the errors are too few for the level."""
        rank = math.ceil((len(self.scores) + 1) * level - 1e-9)
        return (scale + self.floor) * (
            self.scores[rank - 1] if rank <= len(self.scores) else np.inf
        )
