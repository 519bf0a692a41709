"""A model's input columns together. Stored models name this class and hold its fields."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from labrun.data.alloy import ElementAmount, completed, encode_alloy
from labrun.data.formula import Formula
from labrun.data.material import Material
from labrun.data.representations import Category, Encoding, Number, Problems, Representation
from labrun.data.structure import Structure
from labrun.errors import DataError
from labrun.materials.featurizer import FormulaFeaturizer

Kind = TypeVar("Kind", bound=Representation)


@dataclass(frozen=True)
class Inputs:
    """Each method applies the method of that name to every representation."""

    representations: list[Representation]

    @classmethod
    def of(cls, values: pd.DataFrame, formula: str | None) -> "Inputs":
        """Tell the kinds of clean columns by their dtypes."""
        kinds = {name: Category if values[name].dtype == object else Number for name in values}
        return cls([(Formula if name == formula else kind)(name) for name, kind in kinds.items()])

    @property
    def columns(self) -> list[str]:
        return self.named(Representation)

    @property
    def formula(self) -> str | None:
        return next(iter(self.named(Formula)), None)

    @property
    def remarks(self) -> list[str]:
        """Say how amounts are read, where that is not as plain formulas."""
        remarks = [
            f"{f.name!r} is read by {f.amounts}." for f in self.of_kind(Formula) if f.amounts
        ]
        if elements := self.of_kind(ElementAmount):
            symbols, first = ", ".join(each.symbol for each in elements), elements[0]
            rest = f", and the rest is {first.base}" if first.base else ""
            remarks.append(f"{symbols} are one composition, by {first.amounts}{rest}.")
        return remarks

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.representations if isinstance(each, kind)]

    def named(self, kind: type) -> list[str]:
        return [each.name for each in self.representations if isinstance(each, kind)]

    def featurized_by(self, featurizer: FormulaFeaturizer) -> "Inputs":
        blocks, plugins = featurizer.structural()
        if not self.named(Structure) and (plugins or not len(featurizer.get_feature_names_out())):
            raise DataError(f"{(*plugins, *blocks)[0]} features need a dataset.structure column.")
        # Beside a formula, a structure gives its geometry alone.
        geometric = FormulaFeaturizer(blocks, plugins) if self.formula else featurizer
        return Inputs(
            [
                replace(each, featurizer=geometric if isinstance(each, Structure) else featurizer)
                if isinstance(each, Material | ElementAmount)
                else each
                for each in self.representations
            ]
        )

    def read(
        self, table: pd.DataFrame, headings: dict[str, str] | None = None
    ) -> tuple[pd.DataFrame, Problems]:
        """`headings` gives the table's own heading for a column, which may have another unit."""
        columns = {}
        problems: Problems = {}
        for each in self.representations:
            columns[each.name], found = each.read(table, (headings or {}).get(each.name, each.name))
            problems = found | problems
        values = pd.DataFrame(columns)
        if elements := self.of_kind(ElementAmount):
            amounts, found = completed(elements, values)
            values[amounts.columns], problems = amounts, found | problems
        empty = [] if self.named(Material) else values.index[self.gaps(values).all(axis="columns")]
        return values, dict.fromkeys(empty, (None, "every input is empty")) | problems

    def gaps(self, values: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({r.name: r.gaps(values[r.name]) for r in self.representations})

    def encode(self, values: pd.DataFrame, cache: bool = False) -> Encoding:
        parts = [each.encode(values[each.name], cache) for each in self.representations]
        if elements := self.of_kind(ElementAmount):
            parts.insert(0, encode_alloy(elements, values))
        features = pd.concat([part.features for part in parts], axis="columns", copy=False)
        # The user's column may have the name of one of the formula's features.
        names = features.columns
        features.columns = names.where(~names.duplicated(), names + " (column)")
        return Encoding(
            features,
            pd.concat([part.identity for part in parts], axis="columns"),
            {row: problem for part in parts for row, problem in part.problems.items()},
            next((part.materials for part in parts if part.materials is not None), None),
        )

    def fit(self, values: pd.DataFrame) -> "Inputs":
        return Inputs([each.fit(values[each.name]) for each in self.representations])

    def excursions(self, values: pd.DataFrame) -> list[str]:
        columns = (each.excursions(values[each.name]) for each in self.representations)
        return ["; ".join(filter(None, reasons)) for reasons in zip(*columns, strict=True)]


def all_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """Give each category a column of its own, and fill each gap with its column's median."""
    table = pd.get_dummies(inputs, prefix_sep="=", dtype=float)
    return table.fillna(table.loc[:, table.isna().any()].median().fillna(0))


def keys(identity: pd.DataFrame) -> pd.Series:
    """Return a number for each row, equal for repeats of one experiment. Campaigns store them."""
    rounded = identity.apply(lambda c: c.astype(np.float32) + 0 if c.dtype == float else c)
    return pd.util.hash_pandas_object(rounded, index=False)


def average_repeats(identity: pd.DataFrame, results: pd.Series | pd.DataFrame) -> pd.DataFrame:
    """Return the first row of each experiment, holding the mean results of all its repeats."""
    key = keys(identity)
    return results.groupby(key).transform("mean")[~key.duplicated()]
