"""Configuration-driven experiments, tracked in MLflow."""

import os
from typing import TYPE_CHECKING, Any

from labrun.errors import LabrunError

if TYPE_CHECKING:
    from labrun.runner.job import Run
    from labrun.tracking.campaigns import Recalled

__all__ = ["LabrunError", "recall", "run", "sweep"]

# MLflow reports usage and fetches a model catalogue unless told not to. It reads these as it is
# imported, which a user's own task may do at any time.
os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="", MLFLOW_DISABLE_AGENT_HINT="true"
)


def run(*overrides: str, data: Any = None, model: Any = None) -> "Run":
    """Run and record one experiment, as `train.py` does: `labrun.run("task=tc", "seed=7")`.

    `data` is a DataFrame in place of `dataset.path`, and `model` a scikit-learn estimator.
    """
    from labrun.api import run_overrides, with_objects

    return run_overrides(with_objects(overrides, data, model))


def sweep(*overrides: str, data: Any = None, model: Any = None) -> "Run":
    """Run a sweep or a tuning, as `train.py -m` does, and return its parent run."""
    from labrun.api import sweep_overrides, with_objects

    return sweep_overrides(with_objects(overrides, data, model))


def recall(campaign: str) -> "Recalled | None":
    """Inside a task, return the `Handover` of the campaign's latest finished run, if any."""
    from labrun.tracking import campaigns

    return campaigns.recall(campaign)
