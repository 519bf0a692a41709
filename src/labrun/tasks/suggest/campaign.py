"""Where a campaign stands: which rows are measured, pending or failed, and which are candidates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from labrun.data.inputs import all_numbers, keys
from labrun.data.layout import Layout
from labrun.data.representations import Number
from labrun.data.samples import Rejection
from labrun.data.source import Source
from labrun.search.objective import Objective
from labrun.tasks.suggest.grid import Grid


@dataclass(frozen=True)
class Campaign:
    """All rows of the sheet and the candidates, numbered from 0. The masks do not overlap."""

    source: Source
    layout: Layout
    objective: Objective
    cells: pd.DataFrame
    names: pd.Series
    identity: pd.DataFrame
    """The inputs, with a number for the material in place of its formula."""
    encoded: pd.DataFrame
    results: pd.DataFrame
    """With a column an outcome."""
    status: pd.Series
    """What the row's own cells say: "measured", "failed", "pending", "excluded" or ""."""
    rejections: dict[int, Rejection]
    notes: list[str]
    grid: Grid | None
    points: pd.DataFrame
    """The grid's point of each row that was sampled from it."""

    @cached_property
    def features(self) -> pd.DataFrame:
        return all_numbers(self.encoded)

    @cached_property
    def measured(self) -> np.ndarray:
        return self._usable("measured")

    @cached_property
    def failed(self) -> np.ndarray:
        return self._usable("failed")

    @cached_property
    def pending(self) -> np.ndarray:
        return self._usable("pending")

    @cached_property
    def open(self) -> np.ndarray:
        """A row whose result cannot be read has been tried all the same."""
        key, blank = keys(self.identity), self._usable("")
        return blank & ~(key.isin(key[~blank]) | key.duplicated()).to_numpy()

    @property
    def headings(self) -> dict[str, tuple[str, str]]:
        """The columns for each outcome's prediction and uncertainty."""
        if len(self.objective.outcomes) == 1 and not self.objective.outcomes[0].is_limited:
            return {self.layout.target: ("predicted", "uncertainty")}
        return {name: (f"predicted {name}", f"uncertainty {name}") for name in self.objective.names}

    def with_points(self, grid: Grid, points: np.ndarray) -> Self:
        """Add further candidates from the grid."""
        cells = grid.cells(points)
        if cells.empty:
            return self
        index = pd.RangeIndex(len(self.cells), len(self.cells) + len(cells))
        points, cells = points[cells.index], cells.set_axis(index)
        inputs, whole = self.layout.inputs, cells.reindex(columns=self.cells.columns)
        values = {
            each.name: whole[each.name]
            if isinstance(each, Number)
            else each.read(whole, each.name)[0]
            for each in inputs.representations
        }
        encoding = inputs.encode(pd.DataFrame(values))
        is_faulty = index.isin(list(encoding.problems))
        added = {
            "cells": cells,
            "names": cells[grid.formula] if grid.template else index.to_series(),
            "identity": encoding.identity,
            "encoded": encoding.features,
            "results": cells.reindex(columns=self.results.columns).astype(float),
            "status": pd.Series(np.where(is_faulty, "excluded", ""), index),
            "points": pd.DataFrame(points, index),
        }
        return replace(self, **{n: pd.concat([getattr(self, n), x]) for n, x in added.items()})

    def _usable(self, status: str) -> np.ndarray:
        return (self.status == status).to_numpy() & ~self.status.index.isin(list(self.rejections))
