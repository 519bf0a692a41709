"""The `split` config group: which rows a model is tested on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from labrun.errors import ConfigError
from labrun.schema import Fraction, Several

if TYPE_CHECKING:
    import numpy as np

    from labrun.data.folds import Fold, Rows

_DEFAULT_TEST_SIZE = 0.2


@dataclass(frozen=True, kw_only=True)
class Split(ABC):
    stratify: bool = True

    has_one_test_set: ClassVar[bool] = False
    """Whether it makes a single fold, whose test rows are held out. Tuning needs that."""

    @abstractmethod
    def folds(self, rows: Rows, seed: int) -> list[Fold]: ...

    def resolved(self, rows: Rows) -> Split:
        """Return the split that runs on these rows."""
        return self

    def validation_rows(self, rows: Rows) -> np.ndarray | None:
        """Return the rows that it keeps for validation, outside its folds, if there are any."""
        return None

    def inner_folds(self, rows: Rows, seed: int) -> list[Fold]:
        """Divide the training rows of a split that has one test set."""
        return rows.deal(min(5, len(set(rows.groups))), self.stratify, seed)


@dataclass(frozen=True, kw_only=True)
class Holdout(Split):
    test_size: Fraction

    has_one_test_set = True

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return [rows.hold_out(self.test_size, self.stratify, seed)]


@dataclass(frozen=True, kw_only=True)
class Given(Split):
    """Pictures come in their parts. A table's are in a `test` file, or named in a `column`."""

    test: str | None = None
    sheet: str | None = None
    column: str | None = None

    has_one_test_set = True

    def __post_init__(self) -> None:
        if self.test and self.column:
            raise ConfigError("Set split.test or split.column, not both.")

    def resolved(self, rows: Rows) -> Split:
        if rows.features is None and (self.test or self.column):
            raise ConfigError(
                "split.test and split.column are for tables. Pictures need train and test folders."
            )
        return self

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        from labrun.data.folds import Fold

        parts = rows.given()
        return [Fold(parts["train"], parts["test"])]

    def validation_rows(self, rows: Rows) -> np.ndarray | None:
        validation = rows.given()["val"]
        return validation if len(validation) else None


@dataclass(frozen=True, kw_only=True)
class Auto(Split):
    """The data set's own parts, unless it has none or a `test_size` asks for a hold-out."""

    test_size: Fraction | None

    has_one_test_set = True

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return self.resolved(rows).folds(rows, seed)

    def resolved(self, rows: Rows) -> Split:
        if rows.comes_in_parts and self.test_size is None:
            return Given()
        return Holdout(test_size=self.test_size or _DEFAULT_TEST_SIZE, stratify=self.stratify)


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


@dataclass(frozen=True, kw_only=True)
class Cluster(Split):
    n_splits: Several

    def folds(self, rows: Rows, seed: int) -> list[Fold]:
        return rows.by_cluster(self.n_splits, seed)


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
