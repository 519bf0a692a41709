"""What a model was trained on, and so which rows it has no grounds for."""

from dataclasses import dataclass

import pandas as pd

from labrun.data.inputs import Inputs
from labrun.materials.elements import SYMBOLS
from labrun.materials.formulas import Compositions


@dataclass(frozen=True)
class Domain:
    """Each element's largest fraction, each number's range, and each category's values."""

    fractions: dict[str, float]
    numbers: dict[str, tuple[float, float]]
    categories: dict[str, list[str]]

    @classmethod
    def of(cls, inputs: Inputs, values: pd.DataFrame, compositions: Compositions) -> "Domain":
        largest: dict[str, float] = {}
        for amounts in compositions.amounts:
            for symbol, fraction in _fractions(amounts):
                largest[symbol] = max(fraction, largest.get(symbol, 0.0))
        return cls(
            largest,
            {
                name: (float(values[name].min()), float(values[name].max()))
                for name in inputs.numbers
            },
            {name: sorted(set(values[name])) for name in inputs.categories},
        )

    def excursions(self, values: pd.DataFrame, compositions: Compositions) -> list[str]:
        """Return, for each row, the ways in which it lies outside. For most rows that is ""."""
        found: list[list[str]] = [[] for _ in range(len(values))]
        for reasons, amounts in zip(found, compositions.amounts, strict=False):
            for symbol, fraction in _fractions(amounts):
                if symbol not in self.fractions:
                    reasons.append(f"unseen element {symbol}")
                elif fraction > self.fractions[symbol] + 1e-9:
                    reasons.append(f"more {symbol} than in any training row")
        for name, (low, high) in self.numbers.items():
            for position in ((values[name] < low) | (values[name] > high)).to_numpy().nonzero()[0]:
                found[position].append(f"{name} outside {low:g} to {high:g}")
        for name, known in self.categories.items():
            for position in (~values[name].isin(known)).to_numpy().nonzero()[0]:
                found[position].append(f"unseen {name}")
        return ["; ".join(reasons) for reasons in found]


def _fractions(amounts: dict[int, float]) -> list[tuple[str, float]]:
    total = sum(amounts.values())
    return [(SYMBOLS[number], amount / total) for number, amount in amounts.items()]
