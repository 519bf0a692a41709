"""The `split` config group: which rows a model is tested on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.schema import Fraction, Several

if TYPE_CHECKING:
    from labrun.data.folds import Fold, Rows


@dataclass(frozen=True, kw_only=True)
class Split(ABC):
    stratify: bool = True

    @abstractmethod
    def folds(self, rows: Rows, seed: int) -> list[Fold]: ...

    def inner_folds(self, rows: Rows, seed: int) -> list[Fold]:
        """Divide training rows so that their held-out parts are as foreign as the test rows."""
        return rows.deal(min(5, len(set(rows.groups))), self.stratify, seed)


@dataclass(frozen=True, kw_only=True)
class Holdout(Split):
    test_size: Fraction

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return [rows.hold_out(self.test_size, self.stratify, seed)]


@dataclass(frozen=True, kw_only=True)
class KFold(Split):
    n_splits: Several

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.deal(self.n_splits, self.stratify, seed)


@dataclass(frozen=True, kw_only=True)
class Grouped(Split):
    n_splits: Several

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.by_family(self.n_splits, seed)

    def inner_folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.by_family(max(self.n_splits - 1, 2), seed)


@dataclass(frozen=True, kw_only=True)
class Cluster(Split):
    n_splits: Several

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.by_cluster(self.n_splits, seed)

    def inner_folds(self, rows: Rows, seed: int) -> list[Fold]:
        return self.folds(rows, seed)


@dataclass(frozen=True, kw_only=True)
class Matbench(Split):
    """The leaderboard's folds, which neither the seed nor repeated materials change."""

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.as_matbench()


@dataclass(frozen=True, kw_only=True)
class Whole(Split):
    """Tests on the training rows: the question is whether the model can fit them at all."""

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return [rows.whole()]
