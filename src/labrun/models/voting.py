"""What each tree of a fitted forest says."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from labrun import cores


def tree_predictions(model: Any, rows: np.ndarray) -> np.ndarray | None:
    """Return a row of predictions for each tree, or None if the model is no regression forest."""
    if not isinstance(model, RandomForestRegressor | ExtraTreesRegressor):
        return None
    single = np.ascontiguousarray(rows, np.float32)
    return np.array(
        cores.thread_map(lambda tree: tree.predict(single, check_input=False), model.estimators_)
    )
