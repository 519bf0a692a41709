"""Candidates made from `candidates.ranges`, a mixture, a template and rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.representations import spelling
from labrun.data.tables.columns import find_column, without_unit
from labrun.data.tables.numbers import read_numbers
from labrun.errors import ConfigError, DataError
from labrun.materials.templates import Template
from labrun.search.mixtures import Mixture, find_mixtures
from labrun.search.rules import Rule
from labrun.search.space import SearchSpace
from labrun.search.variables import Range
from labrun.tasks.suggest.config import Candidates


@dataclass(frozen=True)
class Grid:
    """The variables of the space are the template's, or else columns of the sheet."""

    space: SearchSpace
    template: Template | None
    formula: str | None
    notes: list[str]

    @classmethod
    def of(cls, candidates: Candidates, sheet: pd.DataFrame, formula: str | None) -> Self | None:
        if not (candidates.template or candidates.ranges or candidates.mixture):
            return None
        template = Template(candidates.template) if candidates.template else None
        own = template.variables if template else []
        if template and not formula:
            raise DataError(
                "A template needs a sheet with formulas. Name them with dataset.formula."
            )

        def name_of(typed: str, setting: str) -> str:
            return typed if typed in own else find_column(sheet, typed, setting)

        variables = {name_of(n, "candidates.ranges"): v for n, v in candidates.variables().items()}
        numeric = [name for name in sheet if name not in own and roles.holds_numbers(sheet[name])]
        mixtures, notes = [], []
        if candidates.mixture:
            names = [name_of(name, "candidates.mixture") for name in candidates.mixture]
            mixtures = [Mixture(names, candidates.total)]
        elif candidates.mixture is None:
            found = find_mixtures(pd.DataFrame({n: read_numbers(sheet, n) for n in numeric}))
            mixtures = [each for each in found if variables.keys() & each.names]
            notes = [
                f"{', '.join(each.names)} sum to {each.total:g} in the sheet, and so do the "
                "suggestions. Set candidates.mixture=[] if they need not."
                for each in mixtures
            ]
        for mixture in mixtures:
            numeric += mixture.names
            for name in mixture.names:
                variables.setdefault(name, Range.continuous(0, mixture.total))

        if missing := [name for name in own if name not in variables]:
            raise ConfigError(
                f"The template's {missing[0]} needs a range, as in "
                f"candidates.ranges.{missing[0]}=[0,0.3,0.01] for 0 to 0.3 in steps of 0.01."
            )
        for name, variable in variables.items():
            if name in numeric and variable.names:
                raise ConfigError(
                    f"{name} holds numbers, so candidates.ranges cannot give it the text "
                    f"{variable.names[0]!r}. For columns that depend on each other, use "
                    "candidates.mixture or candidates.constraints."
                )
        rules = rules_of(candidates, [*sheet, *own])
        for rule in rules:
            if missing := [name for name in rule.names if name not in variables]:
                raise ConfigError(
                    f"The rule {rule.text!r} names {missing[0]}, which candidates.ranges lacks."
                )
        return cls(SearchSpace(variables, mixtures, rules), template, formula, notes)

    def cells(self, points: np.ndarray) -> pd.DataFrame:
        """Return rows for the sheet, indexed by point. Formulas with a negative amount drop out."""
        values = self.space.columns(points)
        own = self.template.variables if self.template else []
        cells = pd.DataFrame(values).drop(columns=own)
        if self.template:
            cells[self.formula] = self.template.formulas(values)
        return cells.dropna()

    def points(self, values: pd.DataFrame, example: np.ndarray) -> np.ndarray:
        """Return the points of measured rows. What a row does not tell is as in the example."""
        points = np.tile(example, (len(values), 1))
        for i, (name, variable) in enumerate(self.space.variables.items()):
            column = values.get(name, pd.Series(np.nan, values.index))
            if variable.names:
                column = column.map({spelling(x): at for at, x in enumerate(variable.names)})
            points[:, i] = pd.to_numeric(column, errors="coerce").fillna(example[i])
        return points


def rules_of(candidates: Candidates, names: list[str]) -> list[Rule]:
    """A rule may leave out a column's unit."""
    short = pd.Series(names, [without_unit(name)[0] for name in names])
    spellings = short[~short.index.duplicated(keep=False)].to_dict() | {n: n for n in names}
    return [Rule(text, spellings) for text in candidates.rules]
