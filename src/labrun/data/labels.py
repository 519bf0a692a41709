"""Telling measurements and categories from the columns that only label a row."""

import re

import numpy as np
import pandas as pd

from labrun.data.representations import spelling
from labrun.data.tables import headings
from labrun.data.tables.columns import plain_name

MOST_CATEGORIES = 50
FEWEST_SAMPLES = 5
PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing", "holdout"), "test"),
}

_CELLS_SAMPLED = 300
_FEWEST_NUMBERED = 10
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _MONTH_NUMBER, _YEAR = r"[0-3]?\d", r"(0?[1-9]|1[0-2])", r"(19|20)?\d\d"
_DATE = re.compile(
    rf"(\d{{4}}[-/.年]{_MONTH_NUMBER}[-/.月]{_DAY}日?|(19|20)\d\d-[01]\d"
    rf"|({_DAY}[-/.]{_MONTH_NUMBER}|{_MONTH_NUMBER}[-/.]{_DAY})[-/.]{_YEAR}"
    rf"|({_DAY}[- ])?{_MONTH}[- ]({_DAY},? )?{_YEAR}|{_DAY}[- ]{_MONTH})([ t]\d\d?:.*)?"
)


def is_informative(cells: pd.Series, is_numeric: bool) -> bool:
    """Tell a measurement or category from an id, a name, a note, a date, a split or a constant."""
    heading, filled = str(cells.name), cells.dropna()
    distinct = set(filled) if is_numeric else set(map(spelling, set(filled)))
    if len(distinct) < 2 or distinct <= PARTS.keys() or _holds_dates(filled):
        return False
    is_name = headings.names_a_sample(heading) and len(distinct) >= FEWEST_SAMPLES
    is_label = is_name or headings.labels_the_row(heading)
    if not is_numeric:
        is_label = is_label or "index" in headings.words(heading) or _are_codes(heading, distinct)
        return not is_label and len(distinct) <= min(MOST_CATEGORIES, max(len(filled) / 2, 2))
    if not is_label or headings.is_quantity(heading):
        return True
    # With fractions, `S/N` is a ratio and `ID` an inner diameter, but `Sample 1.2` is still a name.
    has_fractions = filled.astype(str).str.contains(r"[.,]\d*[1-9]").mean() > 0.5
    return has_fractions and (not is_name or plain_name(heading) in ("s/n", "id"))


def _holds_dates(cells: pd.Series) -> bool:
    if headings.is_date(str(cells.name)) and not headings.has_unit(str(cells.name)):
        return True
    texts = cells.head(_CELLS_SAMPLED).tolist()
    return sum(bool(_DATE.fullmatch(str(text).casefold())) for text in texts) > len(texts) / 2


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


def _are_codes(heading: str, texts: set[str]) -> bool:
    """Tell names such as S001, S002, ... from a factor's levels, such as L1, L2, ..."""
    parts = [re.fullmatch(r"(.*[^\d.,])(\d{1,9})", text) for text in texts]
    if len(parts) < _FEWEST_NUMBERED or len({part and part[1] for part in parts}) > 1:
        return False
    digits = [part[2] for part in parts if part]
    numbers = list(map(int, digits))
    is_dense = bool(numbers) and max(numbers) - min(numbers) < 3 * len(numbers)
    return is_dense and (min(map(len, digits)) > 2 or plain_name(heading) in ("code", "label"))


def names_samples(cells: pd.Series) -> bool:
    heading = str(cells.name)
    if headings.names_a_sample(heading) or headings.labels_the_row(heading):
        return headings.names_a_sample(heading)
    if headings.may_be_id(heading) and is_numbering(cells):
        return True
    return _are_codes(heading, {cell for cell in cells.head(_CELLS_SAMPLED) if type(cell) is str})
