"""What each column of a user's table is for, where there is just one reading."""

import re

import numpy as np
import pandas as pd

from labrun.data.config import UserTableConfig
from labrun.data.labels import (
    FEWEST_SAMPLES,
    MOST_CATEGORIES,
    is_informative,
    is_numbering,
    names_samples,
)
from labrun.data.representations import spelling
from labrun.data.tables import headings
from labrun.data.tables.columns import columns_found, find_column, listed, plain_name
from labrun.data.tables.numbers import Measurements, is_gap, read_measurements
from labrun.data.tables.structure_files import named_files
from labrun.errors import DataError
from labrun.materials.alloys import amounts_named, marked
from labrun.materials.formulas import Compositions, Reading
from labrun.materials.structures.parsing import is_structure
from labrun.paths import absolute

_FORMULA_HEADINGS = ("formula", "composition", "components")

_CELLS_SAMPLED = 300
_DIGITS = re.compile(r"-?\d+([.,]\d+)?(e[-+]?\d+)?", re.ASCII)
_REPLICATE = re.compile(r"^(\D.*\d)(?:[-_ .](?:rep ?|r)?\d\d?|[-_ ]?[a-h])$")
_ERROR = re.compile(r"#[A-Z][A-Z/0_]+[!?]|Err:\d{3}")


def structure_folder(dataset: UserTableConfig) -> str | None:
    """`dataset.structures` may be given from the working folder or from the table's."""
    if not dataset.structures:
        return None
    for folder in (
        absolute(dataset.structures),
        absolute(dataset.path).parent / dataset.structures,
    ):
        if folder.is_dir():
            return str(folder.resolve())
    raise DataError(f"dataset.structures={dataset.structures} is not a folder.")


def structure_column(table: pd.DataFrame, dataset: UserTableConfig) -> str | None:
    """Unless it is named, the column that holds structures or names files in the given folder."""
    if typed := dataset.structure:
        return None if typed.lower() == "none" else find_column(table, typed, "dataset.structure")
    free = [name for name in table if name not in dataset.ignore]
    if folder := structure_folder(dataset):
        counts = {n: sum(map(bool, named_files(table[[n]], n, folder).values())) for n in free}
        if not (most := max(counts.values())):
            raise DataError(f"No column names a structure file in {folder}. {columns_found(table)}")
        candidates = [name for name in free if counts[name] == most]
    else:
        candidates = [name for name in free if any(map(is_structure, table[name].dropna().head()))]
    if len(candidates) > 1:
        raise DataError(
            f"These columns all hold structures: {listed(candidates)}. "
            "Choose with dataset.structure."
        )
    return candidates[0] if candidates else None


def formula_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns that are headed like formulas, or else those that read as formulas."""
    shares = {name: _formula_shares(table[name]) for name in table}
    headed = [n for n in table if any(word in plain_name(n) for word in _FORMULA_HEADINGS)]
    return [name for name in headed if shares[name][0] > 0] or [
        name for name, (read, compound) in shares.items() if read > 0.5 and compound > 0.25
    ]


def formula_column(table: pd.DataFrame, typed: str | None) -> str | None:
    if typed:
        return None if typed.lower() == "none" else find_column(table, typed, "dataset.formula")
    candidates = formula_columns(table)
    if len(candidates) > 1:
        raise DataError(
            f"These columns all hold formulas: {listed(candidates)}. Choose with dataset.formula."
        )
    return candidates[0] if candidates else None


def with_heading(table: pd.DataFrame) -> pd.DataFrame:
    """Give a bare list of formulas a heading, so that its first formula is not taken for one."""
    if (
        table.shape[1] > 1
        or table.empty
        or Compositions.read(table.columns, Reading(True, True)).problems
    ):
        return table
    rows = [table.index[0] - 1, *table.index]
    return pd.DataFrame({"formula": [table.columns[0], *table.iloc[:, 0]]}, rows, dtype=object)


def _formula_shares(cells: pd.Series) -> tuple[float, float]:
    """Return the shares of the cells that read as a formula, and as one of several elements."""
    sample = _sample(cells)
    if _are_digits(sample):
        return 0.0, 0.0  # numbers, which it would take long to refuse one by one
    if amounts := amounts_named(str(cells.name)):
        sample = [marked(cell, amounts) for cell in sample]
    sizes = np.array(
        [len(amounts) for amounts in Compositions.read(sample, Reading(True, True)).amounts] or [0]
    )
    # A few values over and over, such as BCC and FCC, are categories whatever they spell.
    varied = len(set(sample)) > min(len(sample) / 2, 10)
    return (sizes > 0).mean(), (sizes > 1).mean() * varied


def _are_digits(cells: list[object]) -> bool:
    return all(_DIGITS.fullmatch(str(cell)) for cell in cells)


def _sample(cells: pd.Series) -> list[object]:
    filled = cells.dropna()
    return [
        cell for cell in filled.iloc[:: max(len(filled) // _CELLS_SAMPLED, 1)] if not is_gap(cell)
    ]


def is_error(cell: object) -> bool:
    """Tell a spreadsheet's error, such as `#DIV/0!`."""
    return isinstance(cell, str) and bool(_ERROR.fullmatch(cell))


def holds_numbers(column: pd.Series) -> bool:
    cells = _sample(column)
    if cells and _are_digits(cells):
        return True
    cells = [cell for cell in cells if not is_error(cell)]
    try:
        read = read_measurements(pd.DataFrame({column.name: cells}, dtype=object), str(column.name))
    except DataError:
        return True  # numbers with two readings, which matters only if the column is used
    unread = [cells[row] for row in read.faults.index if not re.match(r"[>≥] ?\d", str(cells[row]))]
    return len(unread) < len(cells) / 2


def target_column(
    table: pd.DataFrame, typed: str | None, free: list[str], numeric: list[str]
) -> str:
    if typed:
        return find_column(table, typed, "dataset.target")
    possible = [name for name in free if is_informative(table[name], name in numeric)]
    possible = [name for name in possible if not is_numbering(table[name])] or possible
    named = [name for name in possible if plain_name(name) == "target"]
    for candidates in (named, possible):
        if len(candidates) == 1:
            return candidates[0]
    raise DataError(f"Name the column to predict with dataset.target. {columns_found(table)}")


def sample_names(table: pd.DataFrame) -> pd.Series | None:
    """Return the names of the samples, or else of their batches, if some of them repeat."""
    for cells in filter(names_samples, (table[name] for name in table)):
        if not is_numbering(cells) and is_informative(cells, holds_numbers(cells)):
            continue
        names = _names(cells)
        if FEWEST_SAMPLES <= names.nunique() < names.count():
            return names
        if (stems := _without_replicate_marks(names)) is not None:
            return stems
    batches = (_names(table[name]) for name in table if headings.names_a_batch(name))
    return next((b for b in batches if 2 * FEWEST_SAMPLES <= b.nunique() < b.count()), None)


def _names(cells: pd.Series) -> pd.Series:
    return cells.map(lambda cell: None if is_gap(cell) else spelling(cell))


def _without_replicate_marks(names: pd.Series) -> pd.Series | None:
    """`S7-1` and `S7-2`, or `S7a` and `S7b`, are pieces of the sample `S7`."""
    stems = names.astype("string").str.extract(_REPLICATE, expand=False)
    sizes = stems.value_counts()
    are_many = len(sizes) >= 2 * FEWEST_SAMPLES and sizes.median() > 1
    are_most = stems.count() > len(names) / 2
    return stems.astype(object).fillna(names) if are_many and are_most else None


def holds_classes(cells: pd.Series, numbers: Measurements | None, kind: str) -> bool:
    if kind != "auto":
        return kind == "classification"
    if numbers is None:
        if len({str(cell).casefold() for cell in cells if not is_gap(cell)}) > max(
            len(cells) / 2, 2
        ):
            raise DataError(
                f"{cells.name!r} holds neither numbers nor a few classes. Check dataset.target, or "
                "insist with dataset.kind=classification."
            )
        return True
    values = set(numbers.values.dropna())
    coded = all(value.is_integer() for value in values) and len(values) <= MOST_CATEGORIES
    return values == {0, 1} or (coded and headings.names_a_class(str(cells.name)))
