"""Columns that hold the amounts of one element each. Stored models name this class."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from labrun.data.labels import FEWEST_SAMPLES
from labrun.data.material import composition_arrays
from labrun.data.representations import Encoding, Number, Problems
from labrun.errors import DataError
from labrun.materials.alloys import BALANCE, Amounts, amounts_named, as_atoms
from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.materials.formulas import MAX_ELEMENTS, Compositions


@dataclass(frozen=True)
class ElementAmount(Number):
    """A number in its own right and, with the others of its kind, a composition."""

    symbol: str = ""
    amounts: Amounts = "atoms"
    percent: float = 1
    """How many per cent one unit of the column is."""
    base: str | None = None
    """The element that has no column, and makes up the rest."""
    featurizer: FormulaFeaturizer = field(default_factory=FormulaFeaturizer)

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        """`bal.` is read as infinity, for `completed` to replace."""
        if heading != self.name and amounts_named(heading) not in (None, self.amounts):
            raise DataError(f"{heading!r} must be by {self.amounts}, as {self.name!r} was.")
        cells = table[heading]
        is_rest = is_balance(cells)
        values, problems = super().read(table.assign(**{heading: cells.mask(is_rest)}), heading)
        negative = {
            row: (cells[row], f"{self.name} is negative") for row in cells.index[values < 0]
        }
        return values.mask(is_rest, math.inf), negative | problems


def is_balance(cells: pd.Series) -> pd.Series:
    return cells.astype(str).str.fullmatch(BALANCE)


def completed(elements: list[ElementAmount], values: pd.DataFrame) -> tuple[pd.DataFrame, Problems]:
    """Return the elements' columns with 0 for an empty cell, and the rest of 100% for `bal.`"""
    given, percent = values[[e.name for e in elements]], np.array([e.percent for e in elements])
    is_rest, has_base = np.isinf(given), bool(elements[0].base)
    amounts = given.mask(is_rest).fillna(0)
    rest, balances = 100 - amounts @ percent, is_rest.sum(axis="columns") + has_base
    faults = {
        "several elements are the balance": balances > 1,
        "the additions sum to more than 100%": (balances > 0) & (rest < -1e-9),
        "no element has an amount": given.isna().all(axis="columns")
        | ((rest == 100) & (balances == 0)),
    }
    problems = {row: (None, why) for why, rows in faults.items() for row in given.index[rows]}
    return amounts.mask(is_rest, np.outer(rest, 1 / percent).round(10)), problems


def encode_alloy(elements: list[ElementAmount], values: pd.DataFrame) -> Encoding:
    """Return the formula's features. The columns' own values tell experiments apart."""
    first = elements[0]
    shares = values[[e.name for e in elements]].to_numpy(float) * [e.percent for e in elements]
    numbers = [ATOMIC_NUMBERS[e.symbol] for e in elements]
    if first.base:
        numbers, shares = [ATOMIC_NUMBERS[first.base], *numbers], np.c_[100 - shares.sum(1), shares]
    rows = [{z: x for z, x in zip(numbers, row, strict=True) if x > 0} for row in shares.tolist()]
    crowded = [position for position, row in enumerate(rows) if len(row) > MAX_ELEMENTS]
    for position in crowded:  # an analysis may list many traces
        rows[position] = dict(sorted(rows[position].items(), key=lambda p: -p[1])[:MAX_ELEMENTS])
    atoms = list(map(as_atoms, rows)) if first.amounts == "weight" else rows
    arrays = composition_arrays(first.featurizer, Compositions(atoms, {}))
    materials = {name: arrays[name] for name in ("material", "element_set", "complete")}
    # A few alloys, each tested under many conditions, could not fill the folds.
    has_many = len(set(materials["material"])) >= 2 * FEWEST_SAMPLES
    return Encoding(
        pd.DataFrame(arrays["table"], values.index, arrays["labels"].tolist()),
        pd.DataFrame(index=values.index),
        materials=pd.DataFrame(materials, values.index) if has_many else None,
    )
