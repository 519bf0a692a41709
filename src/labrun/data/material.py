"""What formulas and crystal structures share. Stored models hold this class's fields."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.cache import Arrays, cached, one_at_a_time
from labrun.data.representations import Encoding, Representation
from labrun.data.source import checksum, digest
from labrun.materials import identity
from labrun.materials.elements import SYMBOLS
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.materials.formulas import Compositions

_MOST_ROWS_CACHED = 100_000


@dataclass(frozen=True)
class Material(Representation):
    featurizer: FormulaFeaturizer = field(default_factory=FormulaFeaturizer)
    largest_fractions: dict[str, float] = field(default_factory=dict)

    @abstractmethod
    def compositions(self, values: list[Any]) -> Compositions: ...

    def encode(self, values: pd.Series, cache: bool) -> Encoding:
        cells, rows = values.tolist(), values.index
        arrays = (self._cached if cache else self._compute)(cells)
        refused = zip(arrays.pop("refused"), arrays.pop("reasons").tolist(), strict=True)
        return Encoding(
            pd.DataFrame(arrays.pop("table"), rows, arrays.pop("labels").tolist()),
            pd.DataFrame({self.name: arrays["material"]}, rows),
            {rows[position]: (self.label(cells[position]), why) for position, why in refused},
            pd.DataFrame(arrays, rows),
        )

    def label(self, cell: Any) -> Any:
        """Return what to call the material in a report."""
        return cell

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
        rows = ((row, sum(row.values())) for row in self.compositions(values.tolist()).amounts)
        return [{SYMBOLS[z]: amount / total for z, amount in row.items()} for row, total in rows]

    def _compute(self, values: list[Any]) -> Arrays:
        return composition_arrays(self.featurizer, self.compositions(values))

    def _cached(self, values: list[Any]) -> Arrays:
        """Compute once for a whole sweep."""
        if len(values) > _MOST_ROWS_CACHED:
            return self._compute(values)
        files = [*Path(identity.__file__).parent.rglob("*.py"), *Path(__file__).parent.glob("*.py")]
        code = [checksum(file) for file in sorted(files)]
        libraries = [version(name) for name in ("matminer", "numpy", "pymatgen", "pymatgen-core")]
        key = digest([type(self).__name__, values, self.featurizer.get_params(), code, libraries])
        with one_at_a_time(key):
            return cached("features", key, lambda: self._compute(values))


def composition_arrays(featurizer: FormulaFeaturizer, compositions: Compositions) -> Arrays:
    return {
        "table": featurizer.featurize(compositions),
        "labels": featurizer.get_feature_names_out().astype(str),
        **identity.describe(compositions),
        "refused": np.array(list(compositions.problems), int),
        "reasons": np.array(list(compositions.problems.values()), str),
    }
