"""A table to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.source import Source
from labrun.errors import DataError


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
    rejections: tuple[tuple[int, Any, str], ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.target)

    @property
    def target_label(self) -> str:
        return f"{self.target.name} ({self.unit})" if self.unit else str(self.target.name)

    @property
    def rejected(self) -> pd.DataFrame:
        table = pd.DataFrame(list(self.rejections), columns=["row", "value", "reason"])
        return table.sort_values("row", ignore_index=True)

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
        """Draw rows as `DataFrame.sample` does. `None` keeps them all, in order."""
        if count is None:
            return self
        if count > len(self):
            raise DataError(f"{setting}={count}, but there are only {len(self)} usable rows.")
        return self.take(
            pd.Series(np.arange(len(self))).sample(count, random_state=seed).to_numpy()
        )
