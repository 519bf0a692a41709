"""The config of the sequential-learning task."""

from dataclasses import dataclass
from typing import Literal

from labrun.data.datasets import UserTable
from labrun.errors import ConfigError
from labrun.schema import Count, Several
from labrun.search.config import SearchConfig
from labrun.search.surrogates import Surrogate
from labrun.tasks.supervised.config import SupervisedConfig


@dataclass(frozen=True)
class ReplayConfig(SearchConfig):
    pool_size: Several | None
    start: Literal["worst", "random"]
    n_start: Several
    n_features: Count
    budget: Count | None
    repeats: Count

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pool_size and self.n_start >= self.pool_size:
            raise ConfigError(
                f"sl.n_start={self.n_start} leaves no candidates in a pool of {self.pool_size}. "
                "Lower it, or raise sl.pool_size."
            )


@dataclass(frozen=True)
class SequentialLearningConfig(SupervisedConfig):
    surrogate: Surrogate
    sl: ReplayConfig

    def __post_init__(self) -> None:
        self.sl.check_targets(self.dataset.targets if isinstance(self.dataset, UserTable) else [])
        if self.sl.n_start < self.surrogate.min_rows:
            raise ConfigError(f"This surrogate needs sl.n_start={self.surrogate.min_rows} or more.")
        if self.dataset.n_rows and (self.sl.pool_size or 0) > self.dataset.n_rows:
            raise ConfigError(
                f"A pool of sl.pool_size={self.sl.pool_size} cannot be drawn from "
                f"dataset.n_rows={self.dataset.n_rows}. Lower the first or raise the second."
            )
        if self.dataset.course_ranking and not self.shap.enabled:
            raise ConfigError("The course's search takes its features from SHAP: enable it.")
