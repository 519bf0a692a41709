"""A table to learn from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.folds import Rows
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
    rejections: tuple[Rejection, ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def target_label(self) -> str:
        return f"{self.target.name} ({self.unit})" if self.unit else str(self.target.name)

    def take(self, positions: np.ndarray) -> Self:
        return replace(
            self,
            inputs=self.inputs.iloc[positions],
            target=self.target.iloc[positions],
            names=self.names.iloc[positions],
        )

    def reject(self, reasons: Mapping[int, str], values: pd.Series) -> Self:
        """Set aside the rows at these positions, and note the value at fault."""
        added = [(values.index[i], values.iloc[i], reason) for i, reason in reasons.items()]
        kept = self.take(np.delete(np.arange(len(self)), list(reasons)))
        return replace(kept, rejections=(*self.rejections, *added))

    def draw(self, count: int | None, seed: int, setting: str) -> Self:
        """Draw rows at random. `None` keeps them all, in order."""
        return self if count is None else self.take(drawn(len(self), count, seed, setting))

    def rows(self) -> Rows:
        return Rows(
            np.arange(len(self)), self.target.to_numpy() if self.is_classification else None
        )


def drawn(total: int, count: int, seed: int, setting: str) -> np.ndarray:
    """Return the positions that `DataFrame.sample` would draw."""
    if count > total:
        raise DataError(f"{setting}={count}, but there are only {total} usable rows.")
    return pd.Series(np.arange(total)).sample(count, random_state=seed).to_numpy()


def rejection_table(rejections: Iterable[Rejection]) -> pd.DataFrame:
    table = pd.DataFrame(list(rejections), columns=["row", "value", "reason"])
    return table.sort_values("row", ignore_index=True)
