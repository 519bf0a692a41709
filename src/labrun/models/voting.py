"""What each tree of a fitted forest predicts."""

from typing import Any

import numpy as np
from sklearn import ensemble

from labrun import cores
from labrun.models.trees.estimators import ExtraTreesRegressor

SKLEARN_FORESTS = ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor


def tree_predictions(forest: Any, rows: np.ndarray) -> np.ndarray:
    """Return predictions by tree and row, of our extra trees or of one of `SKLEARN_FORESTS`."""
    if isinstance(forest, ExtraTreesRegressor):
        return forest.forest_.tree_predictions(rows)
    single = np.ascontiguousarray(rows, np.float32)
    return np.array(
        cores.thread_map(lambda tree: tree.predict(single, check_input=False), forest.estimators_)
    )
