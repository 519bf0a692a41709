"""What each column of a user's table is for, where there is just one reading."""

import re

import numpy as np
import pandas as pd

from labrun.data.tables.columns import find_column, listed, plain_name
from labrun.data.tables.numbers import is_gap, read_numbers
from labrun.errors import DataError
from labrun.materials.formulas import Compositions, Reading

_FORMULA_HEADINGS = ("formula", "composition", "components")

_CELLS_SAMPLED = 300
_MOST_CATEGORIES = 50
_FEWEST_TO_JUDGE = 20
_ABOUT_THE_ROW = re.compile(
    r"(^|[\W_])(ids?|index|names?|notes?|comments?|remarks?|refs?|references?|citations?|doi|url|"
    r"link|authors?|status|pending|unnamed)($|[\W_])"
    r"|^(#|no\.?|nr\.?|row|sample|source|run|entry)( ?(no\.?|number|#))?$",
    re.IGNORECASE,
)
_NAMES_A_CLASS = re.compile(r"(^|[\W_])(class|label|category|type|phase)($|[\W_])", re.IGNORECASE)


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
    if table.shape[1] > 1 or Compositions.read(table.columns, Reading(True, True)).problems:
        return table
    rows = [table.index[0] - 1, *table.index]
    return pd.DataFrame({"formula": [table.columns[0], *table.iloc[:, 0]]}, rows, dtype=object)


def _formula_shares(cells: pd.Series) -> tuple[float, float]:
    """Return the shares of the cells that read as a formula, and as one of several elements."""
    sample = _sample(cells)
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


def holds_numbers(table: pd.DataFrame, name: str) -> bool:
    cells = _sample(table[name])
    try:
        return (
            read_numbers(pd.DataFrame({name: cells}, dtype=object), name).notna().sum()
            > len(cells) / 2
        )
    except DataError:
        return True  # numbers with two readings, which matters only if the column is used


def target_column(
    table: pd.DataFrame, typed: str | None, free: list[str], numeric: list[str]
) -> str:
    if typed:
        return find_column(table, typed, "dataset.target")
    possible = [name for name in free if is_informative(table[name], name in numeric)]
    named = [name for name in possible if plain_name(name) == "target"]
    for candidates in (named, possible):
        if len(candidates) == 1:
            return candidates[0]
    raise DataError(
        f"Name the column to predict with dataset.target. The columns are: {listed(list(table))}."
    )


def labels_the_row(heading: str) -> bool:
    return bool(_ABOUT_THE_ROW.search(heading))


def is_informative(cells: pd.Series, is_numeric: bool) -> bool:
    """Tell a measurement or category from a name, a note, a row counter or a constant."""
    texts = cells.dropna().astype(str).str.casefold()
    distinct, is_label = texts.nunique(), labels_the_row(str(cells.name))
    if distinct < 2:
        return False
    if not is_numeric:
        return not is_label and distinct <= min(_MOST_CATEGORIES, max(len(texts) / 2, 2))
    if not texts.str.isdigit().all():
        return True  # a refractive index is no row index
    steps = set(np.diff(pd.to_numeric(texts, errors="coerce")))
    counts_rows = len(texts) >= _FEWEST_TO_JUDGE and texts.iloc[0] in ("0", "1") and steps == {1}
    return not is_label and not counts_rows


def restates(table: pd.DataFrame, name: str, target: str) -> bool:
    """Tell whether a column is the target again, in another unit or on another scale."""
    pairs = pd.concat([read_numbers(table, name), read_numbers(table, target)], axis=1).dropna()
    if len(pairs) < _FEWEST_TO_JUDGE or pairs.nunique().min() < 2:
        return False
    return abs(pairs.rank().corr().iloc[0, 1]) > 0.9999


def holds_classes(table: pd.DataFrame, target: str, is_numeric: bool, kind: str) -> bool:
    if kind != "auto":
        return kind == "classification"
    distinct = {cell for cell in table[target] if not is_gap(cell)}
    if not is_numeric:
        if len({str(cell).casefold() for cell in distinct}) > max(len(table) / 2, 2):
            raise DataError(
                f"{target!r} holds neither numbers nor a few classes. Check dataset.target, or "
                "insist with dataset.kind=classification."
            )
        return True
    values = set(read_numbers(table, target).dropna())
    coded = all(value.is_integer() for value in values) and len(values) <= _MOST_CATEGORIES
    return values == {0, 1} or (coded and bool(_NAMES_A_CLASS.search(target)))
