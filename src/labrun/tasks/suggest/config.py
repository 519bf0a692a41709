"""The config of the suggestion task."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labrun.data.datasets import UserTable
from labrun.data.source import checksum, digest
from labrun.errors import ConfigError
from labrun.materials.config import Features
from labrun.schema import Positive, Seed
from labrun.search.config import SearchConfig
from labrun.search.surrogates import Surrogate
from labrun.search.variables import Variable, parse_variable

MAX_ROWS = 500_000
MAX_BATCH = 1_000


@dataclass(frozen=True)
class Candidates:
    path: str | None
    sheet: str | None
    template: str | None
    ranges: dict[str, Any]
    mixture: list[str] | None
    total: Positive
    constraints: list[str] | str

    def __post_init__(self) -> None:
        self.variables()
        if self.mixture and len(set(self.mixture)) < max(len(self.mixture), 2):
            raise ConfigError("candidates.mixture needs two or more different columns.")
        if self.total != 1 and not self.mixture:
            raise ConfigError("candidates.total needs its columns: add candidates.mixture=[...].")

    def variables(self) -> dict[str, Variable]:
        return {name: parse_variable(name, given) for name, given in self.ranges.items()}

    @property
    def rules(self) -> list[str]:
        return [self.constraints] if isinstance(self.constraints, str) else self.constraints


@dataclass(frozen=True)
class SuggestConfig:
    seed: Seed
    dataset: UserTable
    features: Features
    surrogate: Surrogate
    campaign: str | None
    candidates: Candidates
    sl: SearchConfig

    def __post_init__(self) -> None:
        self.sl.check_targets(self.dataset.targets)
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
