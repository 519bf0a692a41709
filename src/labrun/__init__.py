"""Configuration-driven experiments, tracked in MLflow."""

from typing import TYPE_CHECKING

from labrun.errors import LabrunError

if TYPE_CHECKING:
    from labrun.runner.job import Run

__all__ = ["LabrunError", "run", "sweep"]


def run(*overrides: str) -> "Run":
    """Run and record one experiment, as `train.py` does: `labrun.run("task=tc", "seed=7")`."""
    from labrun.runner.api import run_overrides

    return run_overrides(overrides)


def sweep(*overrides: str) -> "Run":
    """Run a sweep or a tuning, as `train.py -m` does, and return its parent run."""
    from labrun.sweeps.api import sweep_overrides

    return sweep_overrides(overrides)
