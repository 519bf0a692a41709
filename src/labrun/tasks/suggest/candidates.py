"""Candidates from outside the user's sheet, under the sheet's own column names."""

from pathlib import Path

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.tables.columns import find_column, same_quantity
from labrun.data.tables.reader import read_table
from labrun.errors import ConfigError, DataError
from labrun.materials.templates import Template
from labrun.tasks.suggest.config import Candidates


def other_tables(
    candidates: Candidates, sheet: pd.DataFrame, formula: str | None, encoding: str | None
) -> dict[str, pd.DataFrame]:
    """Return each table under the words that say where its rows are."""
    tables = {}
    if candidates.path:
        listed = read_table(
            candidates.path, candidates.sheet, list(sheet), likely_encoding=encoding
        )
        tables[Path(candidates.path).name] = _renamed(roles.with_heading(listed), sheet, formula)
    if candidates.template or candidates.ranges:
        tables["the grid"] = _grid(candidates, sheet, formula)
    return tables


def _renamed(table: pd.DataFrame, sheet: pd.DataFrame, formula: str | None) -> pd.DataFrame:
    """`attrs["headings"]` keeps the table's own headings, whose units may differ."""
    names = {}
    for theirs in table:
        matches = same_quantity(theirs, list(sheet))
        if len(matches) == 1 and matches[0] not in table:
            names[theirs] = matches[0]
    if len(set(names.values())) < len(names):
        raise DataError("Two of the candidates' columns could be the same column of the sheet.")
    table = table.rename(columns=names)
    table.attrs["headings"] = {ours: theirs for theirs, ours in names.items()}
    if formula and formula not in table and (theirs := roles.formula_column(table, None)):
        return table.rename(columns={theirs: formula})
    return table


def _grid(candidates: Candidates, sheet: pd.DataFrame, formula: str | None) -> pd.DataFrame:
    """Return every combination of the ranges. A variable outside the template is a column."""
    template = Template(candidates.template) if candidates.template else None
    variables = template.variables if template else []
    if template and not formula:
        raise DataError("A template needs a sheet with formulas. Name them with dataset.formula.")
    if missing := [name for name in variables if name not in candidates.ranges]:
        raise ConfigError(
            f"The template's {missing[0]} needs a range, as in "
            f"candidates.ranges.{missing[0]}=[0,0.3,0.01] for 0 to 0.3 in steps of 0.01."
        )
    axes = np.meshgrid(*(_values(candidates, name) for name in candidates.ranges), indexing="ij")
    values = {name: axis.ravel() for name, axis in zip(candidates.ranges, axes, strict=True)}
    columns = {formula: template.formulas(values)} if template else {}
    for name in values:
        if name not in variables:
            columns[find_column(sheet, name, "candidates.ranges")] = values[name].tolist()
    grid = pd.DataFrame(columns, dtype=object).dropna()
    if grid.empty:
        raise ConfigError("With these ranges, every formula of the template has a negative amount.")
    return grid.set_axis(grid.index + 1)


def _values(candidates: Candidates, name: str) -> np.ndarray:
    given = np.atleast_1d(candidates.ranges[name])
    if given.dtype.kind == "U":
        return given
    steps = given[0] + given[-1] * np.arange(candidates.count(name))
    return np.array([float(f"{value:.12g}") for value in steps.round(14)])
