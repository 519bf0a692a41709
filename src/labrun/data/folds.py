"""Dividing rows into folds, with every group of duplicates on one side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import KFold, train_test_split

from labrun.errors import DataError


class Fold(NamedTuple):
    train: np.ndarray
    test: np.ndarray

    @property
    def holds_nothing_out(self) -> bool:
        return np.array_equal(self.train, self.test)


@dataclass(frozen=True)
class Rows:
    """Rows with equal `groups` stay together. A group counts under its first row's class."""

    groups: np.ndarray
    classes: np.ndarray | None = None

    def take(self, positions: np.ndarray) -> "Rows":
        return Rows(
            self.groups[positions], None if self.classes is None else self.classes[positions]
        )

    def whole(self) -> Fold:
        return Fold(np.arange(len(self.groups)), np.arange(len(self.groups)))

    def hold_out(self, test_size: float, stratify: bool, seed: int) -> Fold:
        units = np.unique(self.groups)
        if stratify and self.classes is not None:
            # Each class is tested if it has two groups, and is always trained on.
            tested = [
                members[: min(max(round(len(members) * test_size), 1), len(members) - 1)]
                for members in self._shuffled_by_class(seed)
            ]
            fold = self._testing(np.concatenate(tested))
        elif len(units) * (1 - test_size) < 1:
            fold = self._testing(units[:0])
        else:
            train, test = train_test_split(units, test_size=test_size, random_state=seed)
            # Without duplicates, keep scikit-learn's row order: a forest's trees depend on it.
            ungrouped = np.array_equal(self.groups, np.arange(len(units)))
            fold = Fold(train, test) if ungrouped else self._testing(test)
        if not len(fold.test):
            raise DataError(
                f"{len(units)} distinct samples are too few to hold {test_size:.0%} out."
            )
        return fold

    def deal(self, n_splits: int, stratify: bool, seed: int) -> list[Fold]:
        units = np.unique(self.groups)
        if len(units) < n_splits:
            raise DataError(f"{len(units)} distinct samples are too few for {n_splits} folds.")
        if stratify and self.classes is not None:
            deck = np.concatenate(self._shuffled_by_class(seed))
            return [self._testing(deck[fold::n_splits]) for fold in range(n_splits)]
        splits = KFold(n_splits, shuffle=True, random_state=seed).split(units)
        return [self._testing(units[test]) for _, test in splits]

    def _shuffled_by_class(self, seed: int) -> list[np.ndarray]:
        assert self.classes is not None
        units, first = np.unique(self.groups, return_index=True)
        classes, rng = self.classes[first], np.random.default_rng(seed)
        return [rng.permutation(units[classes == name]) for name in np.unique(classes)]

    def _testing(self, units: np.ndarray) -> Fold:
        tested = np.isin(self.groups, units)
        return Fold(np.flatnonzero(~tested), np.flatnonzero(tested))
