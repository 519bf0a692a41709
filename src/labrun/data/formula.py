"""A column of chemical formulas. Stored models name this class and hold its fields."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from labrun.data.material import Material
from labrun.data.representations import Problems
from labrun.materials.alloys import Amounts, amounts_named, marked
from labrun.materials.formulas import Compositions


@dataclass(frozen=True)
class Formula(Material):
    amounts: Amounts | None = None
    """None leaves it to each formula's notation."""

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        """A value says itself what its amounts are, if the heading or a setting does."""
        amounts = (heading != self.name and amounts_named(heading)) or self.amounts
        cells = table[heading]
        return cells.map(lambda cell: marked(cell, amounts)) if amounts else cells, {}

    def compositions(self, values: list[Any]) -> Compositions:
        return self.featurizer.read(values)
