"""Finding a training table's columns, and its classes, in another table."""

import re
from collections.abc import Iterable

import pandas as pd

from labrun.data.representations import spelling
from labrun.data.roles import formula_column
from labrun.data.tables.columns import columns_found, find_column, same_quantity
from labrun.errors import DataError


def find_headings(
    table: pd.DataFrame, names: list[str], formula: str | None, who: str
) -> dict[str, str]:
    """Return the table's heading for each name. The formulas may go by another name."""
    found = {}
    for name in names:
        matches = same_quantity(name, [n for n in table if n == name or n not in names])
        if not matches and name == formula:
            matches = list(filter(None, [formula_column(table, None)]))
        if len(matches) != 1:
            raise DataError(f"{who} needs one column {name!r}. {columns_found(table)}")
        found[name] = find_column(table, matches[0], "the model's input")
    return found


def spelt_as(cells: pd.Series, classes: Iterable[object]) -> pd.Series:
    """Replace each cell that names one of the classes with that class."""

    def plain(cell: object) -> str:
        return re.sub(r"^(-?\d+)\.0+$", r"\1", spelling(cell))

    known = {plain(name): name for name in classes}
    spelt = [known.get(plain(cell), cell) for cell in cells]
    return pd.Series(spelt, cells.index, object, cells.name)
