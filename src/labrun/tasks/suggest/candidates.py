"""A file of candidates, under the sheet's own column names."""

from pathlib import Path

import pandas as pd

from labrun.data import roles
from labrun.data.tables.columns import same_quantity
from labrun.data.tables.reader import read_table
from labrun.errors import DataError
from labrun.tasks.suggest.config import Candidates


def read_candidates(
    candidates: Candidates, sheet: pd.DataFrame, formula: str | None, encoding: str | None
) -> dict[str, pd.DataFrame]:
    """Return the table under its file's name."""
    file = Path(str(candidates.path))
    listed = read_table(file, candidates.sheet, list(sheet), likely_encoding=encoding)
    return {file.name: _renamed(roles.with_heading(listed), sheet, formula)}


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
