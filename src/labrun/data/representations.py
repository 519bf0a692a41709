"""The kinds of input column. Stored models name these classes and hold their fields."""

import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.tables.numbers import NumberFormat, read_measurements

Problems = dict[int, tuple[Any, str]]
"""For a row's number, the value at fault and the reason."""


@dataclass(frozen=True)
class Encoding:
    """Rows as features. Rows with equal `identity` are the same experiment."""

    features: pd.DataFrame
    identity: pd.DataFrame
    problems: Problems = field(default_factory=dict)
    materials: pd.DataFrame | None = None
    """If the rows are materials, the columns of `materials.identity.describe`."""


@dataclass(frozen=True)
class Representation(ABC):
    """How one column is read, turned into features, told from its twins and judged in domain."""

    name: str

    @abstractmethod
    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        """Turn the cells under the heading into the values that the other methods take."""

    def gaps(self, values: pd.Series) -> pd.Series:
        return values.isna()

    def encode(self, values: pd.Series, cache: bool) -> Encoding:
        return Encoding(values.to_frame(), values.to_frame())

    @abstractmethod
    def fit(self, values: pd.Series) -> Self:
        """Return a copy that knows the domain of these training values."""

    @abstractmethod
    def excursions(self, values: pd.Series) -> list[str]:
        """Say how each value lies outside the training domain, with "" for those inside."""


@dataclass(frozen=True)
class Number(Representation):
    """A gap is NaN, and is filled in by the model."""

    low: float = -np.inf
    high: float = np.inf
    has_gaps: bool = True
    format: NumberFormat = field(default_factory=NumberFormat)

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        read, cells = read_measurements(table, heading, self.format), table[heading]
        return read.values, {r: (cells[r], f"{self.name} {why}") for r, why in read.faults.items()}

    def fit(self, values: pd.Series) -> Self:
        low, high = float(values.min()), float(values.max())
        return replace(self, low=low, high=high, has_gaps=bool(values.isna().any()))

    def excursions(self, values: pd.Series) -> list[str]:
        return np.select(
            [(values < self.low) | (values > self.high), values.isna() & (not self.has_gaps)],
            [f"{self.name} outside {self.low:g} to {self.high:g}", f"no {self.name}"],
            "",
        ).tolist()


@dataclass(frozen=True)
class Category(Representation):
    """Letter case and spacing do not count. A gap is the category ""."""

    known: list[str] = field(default_factory=list)

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        return table[heading].map(spelling).astype(object), {}

    def gaps(self, values: pd.Series) -> pd.Series:
        return (values == "") & ("" not in self.known)

    def fit(self, values: pd.Series) -> Self:
        return replace(self, known=sorted(set(values)))

    def excursions(self, values: pd.Series) -> list[str]:
        return np.where(values.isin(self.known), "", f"unseen {self.name}").tolist()


def spelling(cell: Any) -> str:
    text = "" if pd.isna(cell) else unicodedata.normalize("NFKC", str(cell))
    return " ".join(text.split()).casefold()
