"""The columns that a model takes, read the same way for training and for prediction."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from labrun.data.tables.numbers import is_gap, read_numbers

Problems = dict[int, tuple[Any, str]]
"""For a row's number, the value at fault and the reason."""


@dataclass(frozen=True)
class Inputs:
    formula: str | None
    numbers: list[str]
    categories: list[str]

    @classmethod
    def of(cls, values: pd.DataFrame, formula: str | None) -> "Inputs":
        others = values.drop(columns=formula or [])
        categories = list(others.select_dtypes("object"))
        return cls(formula, [name for name in others if name not in categories], categories)

    @property
    def columns(self) -> list[str]:
        return [*([self.formula] if self.formula else []), *self.numbers, *self.categories]

    def read(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Problems]:
        """A gap among numbers is NaN, to be filled in later. Among categories it is a category."""
        columns = {self.formula: table[self.formula]} if self.formula else {}
        problems: Problems = {}
        for name in self.numbers:
            columns[name] = read_numbers(table, name)
            for row, cell in table[name][columns[name].isna()].items():
                if not is_gap(cell):
                    problems.setdefault(row, (cell, f"{name} is not one number"))
        for name in self.categories:
            columns[name] = table[name].map(_category).astype(object)
        return pd.DataFrame(columns), problems


def with_features(
    inputs: pd.DataFrame, formula: str, labels: np.ndarray, features: np.ndarray
) -> pd.DataFrame:
    """Put the formula's features in place of the formula, ahead of the other columns."""
    named = pd.DataFrame(features, inputs.index, labels)
    others = inputs.drop(columns=formula).rename(
        columns=lambda name: f"{name} (column)" if name in named else name
    )
    return pd.concat([named, others], axis="columns", copy=False)


def all_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """Give each category a column of its own, and fill each gap with its column's median."""
    table = pd.get_dummies(inputs, prefix_sep="=", dtype=float)
    return table.fillna(table.loc[:, table.isna().any()].median().fillna(0))


def _category(cell: Any) -> str:
    return (
        ""
        if pd.isna(cell)
        else " ".join(unicodedata.normalize("NFKC", str(cell)).split()).casefold()
    )
