"""Dividing rows into folds, with every group of duplicates on one side."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, train_test_split
from threadpoolctl import threadpool_limits

from labrun.errors import DataError

Part = Literal["train", "val", "test"]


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
    families: np.ndarray | None = None
    features: pd.DataFrame | None = None
    parts: np.ndarray | None = None
    """Each row's `Part`, where the data set comes with a split of its own."""

    def take(self, positions: np.ndarray) -> "Rows":
        classes, families, parts = (
            None if a is None else a[positions] for a in (self.classes, self.families, self.parts)
        )
        features = None if self.features is None else self.features.iloc[positions]
        return Rows(self.groups[positions], classes, families, features, parts)

    @property
    def comes_in_parts(self) -> bool:
        return self.parts is not None and "train" in self.parts and len(set(self.parts)) > 1

    def given(self) -> dict[Part, np.ndarray]:
        """Return the rows of each part. Without test rows, the validation rows are tested.

        A group that spans parts is kept only in the last of train, val and test that it is in.
        """
        if not self.comes_in_parts:
            raise DataError(
                "split=given needs pictures in a train folder, and in a test or val folder. "
                "Otherwise use split=holdout."
            )
        parts = np.asarray(self.parts)
        tested = parts == ("test" if "test" in parts else "val")
        validated = (parts == "val") & ~np.isin(self.groups, self.groups[tested])
        trained = ~np.isin(self.groups, self.groups[parts != "train"])
        if not trained.any():
            raise DataError(
                "Every training picture has a copy, or shares its group, among the test or "
                "validation pictures. Use split=holdout, which keeps those on one side."
            )
        return {
            "train": np.flatnonzero(trained),
            "val": np.flatnonzero(validated),
            "test": np.flatnonzero(tested),
        }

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

    def by_family(self, n_splits: int, seed: int) -> list[Fold]:
        """Deal whole families, the largest first, to the fold that has the fewest rows."""
        if self.families is None:
            raise DataError("split=grouped needs a table with formulas, or dataset.group=COLUMN.")
        # Twins that the user's column puts in different families join those families together.
        links = coo_array(
            (np.ones(len(self.groups)), (self.groups, self.groups.max() + 1 + self.families))
        )
        links.resize(links.shape[1], links.shape[1])
        families = connected_components(links)[1][self.groups]
        if (count := len(np.unique(families))) < n_splits:
            raise DataError(f"{count} groups are too few for {n_splits} folds.")
        shuffled = np.random.default_rng(seed).permutation(families.max() + 1)[families]
        return [Fold(*fold) for fold in GroupKFold(n_splits).split(shuffled, groups=shuffled)]

    def by_cluster(self, n_clusters: int, seed: int) -> list[Fold]:
        """Leave out each k-means cluster of the standardised inputs in turn."""
        from sklearn.cluster import KMeans

        if self.features is None:
            raise DataError("split=cluster needs a table.")
        units, first = np.unique(self.groups, return_index=True)
        points = pd.get_dummies(self.features.iloc[first], dtype=float)
        # Ranks keep a rare element or an outlier from becoming a cluster of its own.
        points = points.rank(pct=True).fillna(0.5).to_numpy()
        if (count := len(np.unique(points, axis=0))) < n_clusters:
            raise DataError(f"{count} distinct samples are too few for {n_clusters} clusters.")
        with threadpool_limits(1):
            clusters = KMeans(n_clusters, random_state=seed).fit_predict(points)
        return [self._testing(units[clusters == cluster]) for cluster in np.unique(clusters)]

    def as_matbench(self) -> list[Fold]:
        kind = KFold if self.classes is None else StratifiedKFold
        try:
            splits = kind(5, shuffle=True, random_state=18012019).split(self.groups, self.classes)
            return [Fold(*fold) for fold in splits]
        except ValueError as error:
            raise DataError(f"There are too few rows for Matbench's five folds: {error}") from error

    def _shuffled_by_class(self, seed: int) -> list[np.ndarray]:
        assert self.classes is not None
        units, first = np.unique(self.groups, return_index=True)
        classes, rng = self.classes[first], np.random.default_rng(seed)
        return [rng.permutation(units[classes == name]) for name in np.unique(classes)]

    def _testing(self, units: np.ndarray) -> Fold:
        tested = np.isin(self.groups, units)
        return Fold(np.flatnonzero(~tested), np.flatnonzero(tested))
