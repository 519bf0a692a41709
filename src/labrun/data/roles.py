"""What each column of a user's table is for, where there is just one reading."""

import re
from itertools import islice

import numpy as np
import pandas as pd

from labrun.data.representations import spelling
from labrun.data.tables import headings
from labrun.data.tables.columns import columns_found, find_column, listed, plain_name
from labrun.data.tables.numbers import Measurements, is_gap, read_measurements
from labrun.errors import DataError
from labrun.materials.formulas import Compositions, Reading

_FORMULA_HEADINGS = ("formula", "composition", "components")

_CELLS_SAMPLED = 300
_MOST_CATEGORIES = 50
_FEWEST_SAMPLES = 5
_FEWEST_NUMBERED = 10
_ERROR = re.compile(r"#[A-Z][A-Z/0_]+[!?]|Err:\d{3}")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.年])\d\d?([-/.月])\d\d?日?|\d\d?([-/.])\d\d?\4\d\d(\d\d)?|(19|20)\d\d-[01]\d"
    rf"|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d\d(\d\d)?|\d\d?[- ]{_MONTH})([ t]\d\d?:.*)?"
)


def formula_column(table: pd.DataFrame, typed: str | None) -> str | None:
    if typed:
        return None if typed.lower() == "none" else find_column(table, typed, "dataset.formula")
    shares = {name: _formula_shares(table[name]) for name in table}
    headed = [
        n
        for n in table
        if any(word in plain_name(n) for word in _FORMULA_HEADINGS) and shares[n][0] > 0
    ]
    candidates = headed or [
        name for name, (read, compound) in shares.items() if read > 0.5 and compound > 0.25
    ]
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
    if not any(isinstance(cell, str) and re.search(r"[^-+.,\deE]", cell) for cell in sample):
        return 0.0, 0.0  # numbers, which it would take long to refuse one by one
    sizes = np.array(
        [len(amounts) for amounts in Compositions.read(sample, Reading(True, True)).amounts] or [0]
    )
    # A few values over and over, such as BCC and FCC, are categories whatever they spell.
    varied = len(set(sample)) > min(len(sample) / 2, 10)
    return (sizes > 0).mean(), (sizes > 1).mean() * varied


def _sample(cells: pd.Series) -> list[object]:
    filled = cells.dropna()
    return [
        cell for cell in filled.iloc[:: max(len(filled) // _CELLS_SAMPLED, 1)] if not is_gap(cell)
    ]


def is_error(cell: object) -> bool:
    """Tell a spreadsheet's error, such as `#DIV/0!`."""
    return isinstance(cell, str) and bool(_ERROR.fullmatch(cell))


def holds_numbers(column: pd.Series) -> bool:
    cells = [cell for cell in _sample(column) if not is_error(cell)]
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


def is_informative(cells: pd.Series, is_numeric: bool) -> bool:
    """Tell a measurement or category from an id, a name, a note, a date or a constant."""
    heading, filled = str(cells.name), cells.dropna()
    distinct = {str(cell).casefold() for cell in set(filled)}
    if len(distinct) < 2 or (headings.is_date(heading) and not headings.has_unit(heading)):
        return False
    if (
        sum(bool(_DATE.fullmatch(text)) for text in islice(distinct, 100))
        > min(len(distinct), 100) / 2
    ):
        return False
    is_name = headings.names_a_sample(heading) and len(distinct) >= _FEWEST_SAMPLES
    is_label = is_name or headings.labels_the_row(heading)
    if not is_numeric:
        is_label = is_label or "index" in headings.words(heading)
        return not is_label and len(distinct) <= min(_MOST_CATEGORIES, max(len(filled) / 2, 2))
    if not is_label or headings.is_quantity(heading):
        return True
    # With fractions, `S/N` is a ratio and `ID` an inner diameter. References are listed as `1,2`.
    return _whole_numbers(filled) is None and bool(
        re.search(r"(?i)^(s/?n|id)\b|index", heading) or (not is_name and _has_fractions(filled))
    )


def _has_fractions(cells: pd.Series) -> bool:
    return cells.astype(str).str.contains(r"[.,]\d").mean() > 0.5


def is_numbering(cells: pd.Series) -> bool:
    """Tell ids and times by their numbers, where the heading does not say what they are."""
    heading = str(cells.name)
    numbers = None if headings.is_quantity(heading) else _whole_numbers(cells.dropna())
    if numbers is None or len(numbers) < _FEWEST_NUMBERED:
        return False
    levels, steps = np.unique(numbers), np.diff(numbers)
    low, span = levels[0], levels[-1] - levels[0] + 1
    in_order, are_unique = (steps >= 0).all() or (steps <= 0).all(), len(levels) == len(numbers)
    if len(heading) == 1:  # a symbol
        return len(numbers) >= 2 * _FEWEST_NUMBERED and low in (0, 1) and (steps == 1).all()
    is_dense = len(levels) >= _FEWEST_NUMBERED and span <= 3 * len(levels)
    return bool(
        (headings.may_be_id(heading) and (are_unique or (in_order and is_dense)))
        or (in_order and are_unique and (is_dense or (span < low / 2 and low >= 1000)))
        or (is_dense and low >= 100 and (in_order or (are_unique and span < 1.2 * len(levels))))
        or (low >= 10**7 and span < low / 10)  # 20240131, or seconds since 1970
    )


def _whole_numbers(cells: pd.Series) -> np.ndarray | None:
    """Return the numbers if all are whole, and few cells are anything else."""
    if (pd.to_numeric(cells.head(20).astype(str), errors="coerce") % 1 > 0).any():
        return None
    numbers = pd.to_numeric(cells.astype(str), errors="coerce").dropna().to_numpy(float)
    return numbers if len(numbers) > 0.8 * len(cells) and not (numbers % 1).any() else None


def sample_names(table: pd.DataFrame) -> pd.Series | None:
    """Return the names of the samples, if a column has them and some of them repeat."""
    for heading in filter(headings.names_a_sample, table):
        names = table[heading].map(lambda cell: None if is_gap(cell) else spelling(cell))
        if _FEWEST_SAMPLES <= names.nunique() < names.count() and not is_informative(
            names, holds_numbers(names)
        ):
            return names
    return None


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
    coded = all(value.is_integer() for value in values) and len(values) <= _MOST_CATEGORIES
    return values == {0, 1} or (coded and headings.names_a_class(str(cells.name)))
