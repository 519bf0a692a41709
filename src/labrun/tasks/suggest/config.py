"""The config of the suggestion task."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labrun.data.datasets import UserTable
from labrun.data.source import checksum, digest
from labrun.errors import ConfigError
from labrun.materials.config import Features
from labrun.schema import Seed
from labrun.search.config import SearchConfig
from labrun.search.surrogates import Surrogate

MAX_CANDIDATES = 500_000
MAX_BATCH = 1_000


@dataclass(frozen=True)
class Candidates:
    path: str | None
    sheet: str | None
    template: str | None
    ranges: dict[str, Any]

    def __post_init__(self) -> None:
        if math.prod(map(self.count, self.ranges)) > MAX_CANDIDATES:
            raise ConfigError(
                f"candidates.ranges makes more than the limit of {MAX_CANDIDATES:,} candidates. "
                "Take larger steps."
            )

    def count(self, name: str) -> float:
        """Return how many values the variable takes."""
        match self.ranges[name]:
            case [int() | float() as low, int() | float() as high, int() | float() as step] if (
                low <= high < math.inf and step > 0
            ):
                return ((high - low) / step + 1e-9) // 1 + 1
            case [*names] if names and all(isinstance(item, str) for item in names):
                return len(names)
            case int() | float() | str():
                return 1
        raise ConfigError(
            f"candidates.ranges.{name} must be [from,to,step] as in [0,0.3,0.01], a list of names "
            f"as in [Ca,Sr,Ba], or one value, not {self.ranges[name]!r}."
        )


@dataclass(frozen=True)
class Suggest:
    seed: Seed
    dataset: UserTable
    features: Features
    surrogate: Surrogate
    campaign: str | None
    candidates: Candidates
    sl: SearchConfig

    def __post_init__(self) -> None:
        if len(self.sl.strategies) > 1:
            raise ConfigError("task=suggest follows one strategy. Try sl.strategies=[auto].")
        if self.sl.batch_size > MAX_BATCH:
            raise ConfigError(f"sl.batch_size is past the limit of {MAX_BATCH:,}.")
        if self.dataset.n_rows or self.dataset.kind == "classification":
            raise ConfigError(
                "task=suggest learns a number from every measured row. "
                "Leave out dataset.n_rows and dataset.kind."
            )

    def files_checksum(self) -> str:
        own, other = self.dataset.files_checksum(), self.candidates.path
        return digest([own, checksum(Path(other).expanduser())]) if other else own
