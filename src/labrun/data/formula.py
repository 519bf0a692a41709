"""A column of chemical formulas. Stored models name this class and hold its fields."""

from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from labrun.data.cache import Arrays, cached, one_at_a_time
from labrun.data.representations import Encoding, Problems, Representation
from labrun.data.source import checksum, digest
from labrun.materials import identity
from labrun.materials.elements import SYMBOLS
from labrun.materials.featurizer import FormulaFeaturizer

_MOST_ROWS_CACHED = 100_000


@dataclass(frozen=True)
class Formula(Representation):
    featurizer: FormulaFeaturizer = field(default_factory=FormulaFeaturizer)
    largest_fractions: dict[str, float] = field(default_factory=dict)

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        return table[heading], {}

    def encode(self, values: pd.Series, cache: bool) -> Encoding:
        formulas, rows = values.tolist(), values.index
        arrays = (self._cached if cache else self._compute)(formulas)
        refused = zip(arrays.pop("refused"), arrays.pop("reasons").tolist(), strict=True)
        return Encoding(
            pd.DataFrame(arrays.pop("table"), rows, self.featurizer.get_feature_names_out()),
            pd.DataFrame({self.name: arrays["material"]}, rows),
            {rows[position]: (formulas[position], reason) for position, reason in refused},
            pd.DataFrame(arrays, rows),
        )

    def fit(self, values: pd.Series) -> Self:
        largest: dict[str, float] = {}
        for fractions in self._fractions(values):
            largest |= {symbol: max(x, largest.get(symbol, 0)) for symbol, x in fractions.items()}
        return replace(self, largest_fractions=largest)

    def excursions(self, values: pd.Series) -> list[str]:
        seen = self.largest_fractions
        return [
            "; ".join(
                f"more {name} than in any training row"
                if name in seen
                else f"unseen element {name}"
                for name, fraction in fractions.items()
                if fraction > seen.get(name, -1) + 1e-9
            )
            for fractions in self._fractions(values)
        ]

    def _fractions(self, values: pd.Series) -> list[dict[str, float]]:
        rows = ((row, sum(row.values())) for row in self.featurizer.read(values).amounts)
        return [{SYMBOLS[z]: amount / total for z, amount in row.items()} for row, total in rows]

    def _compute(self, formulas: list[str]) -> Arrays:
        compositions = self.featurizer.read(formulas)
        return {
            "table": self.featurizer.featurize(compositions),
            **identity.describe(compositions),
            "refused": np.array(list(compositions.problems), int),
            "reasons": np.array(list(compositions.problems.values()), str),
        }

    def _cached(self, formulas: list[str]) -> Arrays:
        """Compute once for a whole sweep."""
        if len(formulas) > _MOST_ROWS_CACHED:
            return self._compute(formulas)
        code = [checksum(file) for file in sorted(Path(identity.__file__).parent.glob("*.py"))]
        libraries = [version(name) for name in ("matminer", "numpy", "pymatgen", "pymatgen-core")]
        key = digest([formulas, self.featurizer.get_params(), code, libraries])
        with one_at_a_time(key):
            return cached("features", key, lambda: self._compute(formulas))
