"""The settings that say how a task is run and recorded, rather than what it computes."""

from dataclasses import dataclass
from typing import Any

from labrun.schema import Count, Natural, Several


@dataclass(frozen=True)
class Tracking:
    experiment: str
    run_name: str | None


@dataclass(frozen=True)
class Sweep:
    jobs: list[str]
    table: str | None
    sheet: str | None
    workers: Count | None
    resume: bool


@dataclass(frozen=True, kw_only=True)
class Tune:
    space: dict[str, Any]
    n_trials: Count
    batch_size: Count
    n_folds: Several = 3
    prune: bool
    warmup_steps: Natural
