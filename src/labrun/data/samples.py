"""A table to learn from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.folds import Rows
from labrun.data.layout import Layout
from labrun.data.representations import Problems, Representation
from labrun.data.source import Source
from labrun.errors import DataError

Rejection = tuple[int, Any, str]
"""A row's number, the value at fault, and the reason."""


@dataclass(frozen=True)
class Samples:
    """Rows are indexed by their number in the file. `inputs` includes the formula column."""

    source: Source
    title: str
    inputs: pd.DataFrame
    target: pd.Series
    names: pd.Series
    formula: str | None = None
    unit: str = ""
    is_classification: bool = False
    twins: pd.Series | None = None
    """Rows with equal values are one sample measured again, and stay on one side of a split."""
    families: pd.Series | None = None
    """What `split=grouped` keeps together."""
    notes: tuple[str, ...] = ()
    rejections: tuple[Rejection, ...] = field(default=(), repr=False)
    representations: list[Representation] | None = None
    """How each input was read from the user's file. Built-in data needs none."""
    encoding: str | None = None
    layout: Layout | None = None
    """How the user's file was read, so that a test file can be read alike."""
    parts: pd.Series | None = None
    """Each row's "train", "val" or "test", if the user gave the split."""
    is_log: bool = False
    """Whether the target is to be learned on a log scale."""

    def __len__(self) -> int:
        return len(self.target)

    @property
    def target_label(self) -> str:
        return f"{self.target.name} ({self.unit})" if self.unit else str(self.target.name)

    @property
    def heading(self) -> str:
        return self.layout.target if self.layout else self.target_label

    @property
    def as_learned(self) -> Self:
        """The samples with the target on the scale that a model is fitted to."""
        if not self.is_log:
            return self
        logs = np.log10(self.target).rename(f"log10 {self.target_label}")
        return replace(self, target=logs, unit="", is_log=False)

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            inputs=self.inputs.iloc[positions],
            target=self.target.iloc[positions],
            names=self.names.iloc[positions],
            twins=None if self.twins is None else self.twins.iloc[positions],
            families=None if self.families is None else self.families.iloc[positions],
            parts=None if self.parts is None else self.parts.iloc[positions],
        )

    def only(self, rows: pd.Index) -> Self:
        is_kept = self.target.index.isin(rows)
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept))

    def reject(self, problems: Problems) -> Self:
        added = [(row, value, reason) for row, (value, reason) in problems.items()]
        kept = self.take(np.flatnonzero(~self.target.index.isin(list(problems))))
        rejections = (*self.rejections, *added)
        if len(kept) < 2:
            raise DataError(f"{self.source.name} has {len(kept)} usable rows. {tally(rejections)}")
        return replace(kept, rejections=rejections)

    def draw(self, count: int | None, seed: int, setting: str) -> Self:
        """Draw rows at random. `None` keeps them all, in order."""
        return self if count is None else self.take(drawn(len(self), count, seed, setting))

    def rows(self) -> Rows:
        groups = np.arange(len(self)) if self.twins is None else pd.factorize(self.twins)[0]
        parts = None if self.parts is None else self.parts.to_numpy()
        if parts is not None:  # the user's split stands, even where it separates twins
            groups = pd.MultiIndex.from_arrays([groups, parts]).factorize()[0]
        return Rows(
            groups,
            self.target.to_numpy() if self.is_classification else None,
            None if self.families is None else pd.factorize(self.families)[0],
            self.inputs,
            parts,
        )


def drawn(total: int, count: int, seed: int, setting: str) -> np.ndarray:
    """Return the positions that `DataFrame.sample` would draw."""
    if count > total:
        raise DataError(f"{setting}={count}, but there are only {total} usable rows.")
    return pd.Series(np.arange(total)).sample(count, random_state=seed).to_numpy()


def rejection_table(rejections: Iterable[Rejection]) -> pd.DataFrame:
    table = pd.DataFrame(list(rejections), columns=["row", "value", "reason"])
    return table.sort_values("row", ignore_index=True)


def tally(rejections: Sequence[Rejection]) -> str:
    """Count the rows set aside by their reason, less its particulars in brackets."""
    counts = Counter(reason.partition(" (is it")[0] for *_, reason in rejections).most_common()
    listing = "; ".join(f"{count} because {reason}" for reason, count in counts)
    return f"Set aside: {listing}." if counts else ""
