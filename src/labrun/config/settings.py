"""The settings that say how a task is run and recorded, rather than what it computes."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from labrun.errors import ConfigError
from labrun.schema import Count, Natural, Several

_HIGHER_IS_BETTER = re.compile(
    r"(^|[\W_])(acc|accuracy|r2|score|auc|auroc|f1|precision|recall|reward)($|[\W_])", re.IGNORECASE
)


@dataclass(frozen=True)
class Tracking:
    experiment: str = "labrun"
    run_name: str | None = None
    tags: dict[str, str | int | float | bool] = field(default_factory=dict)
    description: str | None = None
    register: str | None = None
    user: str | None = None

    def __post_init__(self) -> None:
        if self.register and re.search("[/:]", self.register):
            raise ConfigError("MLflow allows no / or : in the name tracking.register.")


@dataclass(frozen=True)
class Sweep:
    jobs: list[str] = field(default_factory=list)
    table: str | None = None
    sheet: str | None = None
    workers: Count | None = None
    resume: bool = True
    metric: str | None = None


@dataclass(frozen=True, kw_only=True)
class Tune:
    space: dict[str, Any]
    n_trials: Count = 24
    batch_size: Count = 4
    n_folds: Several = 3
    prune: bool = True
    warmup_steps: Natural = 1
    metric: str | None = None
    goal: Literal["auto", "min", "max"] = "auto"

    def sign(self, metric: str) -> int:
        """Return what turns the metric into a loss, of which less is better."""
        is_max = _HIGHER_IS_BETTER.search(metric) if self.goal == "auto" else self.goal == "max"
        return -1 if is_max else 1


@dataclass(frozen=True)
class Child:
    """What the sweeper tells a job, under `hydra.sweeper.child`, whatever launches it."""

    parent: str
    key: str
    name: str
    trial: int | None = None
    n_folds: int = 3
    metric: str | None = None
    sign: int = 1
    medians: list[tuple[int, float]] = field(default_factory=list)
    """The median loss of the earlier trials, at each step where a trial may be pruned."""
