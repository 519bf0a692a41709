"""Finding the header among a file's first rows, and joining one that takes several rows."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.data.tables.columns import plain_name, without_unit
from labrun.data.tables.numbers import BELOW_LIMIT
from labrun.data.tables.numerals import is_gap, numeral
from labrun.errors import DataError
from labrun.materials.formulas import Compositions, Reading

Row = list[Any]

_NUMBER_LIKE = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
_MOST_HEADER_ROWS = 3
_NO_HEADER = "has no header. Add a first row that names the columns."


def find_header(rows: list[Row], expected: set[str], file: Path) -> tuple[Row, int, int]:
    """Return the headings, and where the header's rows start and end."""
    start = _header_position(rows, expected, file)
    header, end = rows[start], start + 1
    if _has_no_header(rows, start, expected):
        raise DataError(f"{file.name} {_NO_HEADER}")
    if start and _belongs_above(rows[start - 1], header, expected):
        start, header = start - 1, _joined(rows[start - 1], header)
    while end - start < _MOST_HEADER_ROWS and _belongs_below(header, rows[end:]):
        header, end = _joined(header, rows[end]), end + 1
    return header, start, end


def filled(row: Row) -> Row:
    return [cell for cell in row if cell is not None]


def _has_no_header(rows: list[Row], start: int, expected: set[str]) -> bool:
    """Tell a row of data from a header, which may have numbers too: years, or wavelengths."""
    first = rows[start]
    below = [row for row in rows[start + 1 :] if filled(row) and row != first]
    if not below or len(filled(first)) < 2 or expected & set(map(plain_name, filled(first))):
        return False
    columns = [
        (top, rest) for top, *rest in itertools.zip_longest(first, *below) if not is_gap(top)
    ]
    numeric = [top for top, rest in columns if _mostly_numbers(rest)]
    if not all(map(_is_data, numeric)):
        return False
    alike = [_is_like(top, rest) for top, rest in columns if not _is_data(top)]
    if any(alike) and (numeric or all(alike)):
        return True
    numbers = pd.to_numeric(pd.Series(numeric, dtype=str), errors="coerce").dropna()
    if len(numbers) > 2:  # headings run in order
        return not (numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing)
    return bool((numbers % 1).any())


def _is_like(text: str, cells: Row) -> bool:
    """Tell a value that its column repeats, or one of a kind with the others: S1 above S2."""
    others = [cell for cell in cells if isinstance(cell, str)]
    if text in others:
        return True
    if not Compositions.read([text], Reading()).problems:
        return len(Compositions.read(others, Reading()).problems) < len(others) / 2
    return bool(
        re.search(r"\d", text)
        and re.sub(r"\d+", "", text) in {re.sub(r"\d+", "", cell) for cell in others}
    )


def _belongs_above(upper: Row, header: Row, expected: set[str]) -> bool:
    """A row such as `Inputs, Results` is passed over, unless the headings need it."""
    if not filled(upper[1:]) or any(map(_is_number, filled(upper))):
        return False
    if any(
        top is not None and own in (top, None) for top, own in itertools.zip_longest(upper, header)
    ):
        return len(filled(upper)) > 1
    joined = {plain_name(without_unit(name)[0]) for name in filled(_joined(upper, header))}
    wanted = {plain_name(without_unit(name)[0]) for name in expected}
    own = {plain_name(without_unit(str(name))[0]) for name in filled(header)}
    return bool(wanted & (joined - own)) or len(set(filled(header))) < len(filled(header))


def _belongs_below(header: Row, rows: list[Row]) -> bool:
    """Tell a row of units or subheadings from the first row of data."""
    if len(rows) < 2:
        return False
    columns = list(itertools.zip_longest(header, *rows))
    said = {i: c[1] for i, c in enumerate(columns) if not is_gap(c[1]) and c[1] != c[0]}
    spans = {j for i in said if i and columns[i][0] is None for j in (i - 1, i)}
    if spans and spans == set(said) and len(columns) > len(spans):
        return True
    if any(_is_data(cell) or cell in columns[i][2:] for i, cell in said.items()):
        return False
    over_numbers = [cell for i, cell in said.items() if _mostly_numbers(columns[i][2:])]
    over_text = [cell for cell in said.values() if cell not in over_numbers]
    return len(set(over_numbers)) > any(plain_name(c) not in ("unit", "units") for c in over_text)


def _is_data(cell: Any) -> bool:
    return (
        not isinstance(cell, str)
        or bool(BELOW_LIMIT.fullmatch(cell))
        or bool(re.match(r"#[A-Z]|[<>~≤≥]|[-+−.]?\d(?!/[^\W\d]|0\^)|(?i:pending|fail)", cell))
    )


def _mostly_numbers(cells: Sequence[Any]) -> bool:
    given = [cell for cell in cells if not is_gap(cell)]
    return sum(numeral(cell) is not None for cell in given) > len(given) / 2


def _joined(upper: Row, lower: Row) -> Row:
    """Give `y run 1` where a heading spans several columns, and else `T (K)`."""
    pairs = list(itertools.zip_longest(upper, lower))
    tops: Row = []
    for top, below in pairs:
        tops.append(tops[-1] if top is None and below is not None and tops else top)
    headings = []
    for top, (own, below) in zip(tops, pairs, strict=True):
        text = str(below)
        repeats = below == top or text.strip("()[]") == without_unit(str(top))[1]
        if is_gap(below) or repeats or plain_name(text) in ("unit", "units", "[]", "()"):
            headings.append(own if own is None else str(own))
        elif top is None:
            headings.append(text)
        elif without_unit(f"{top} {text}")[0] == str(top):
            headings.append(f"{top} {text}")
        elif tops.count(top) > 1:
            quantity, unit = without_unit(str(top))
            headings.append(f"{quantity} {text} ({unit})" if unit else f"{top} {text}")
        else:
            headings.append(f"{top} ({text})")
    return headings


def _header_position(rows: list[Row], expected: set[str], file: Path) -> int:
    texts = [filled(row) for row in rows]
    if not any(texts):
        raise DataError(f"{file.name} is empty.")
    widths = Counter(len(cells) for cells in texts if cells)
    usual = max((width for width in widths if width > 1), key=lambda w: (widths[w], w), default=1)
    for position, cells in enumerate(texts):
        if len(cells) > usual / 2 and expected & set(map(plain_name, cells)):
            return position

    # pandas leaves the first heading empty.
    full = [
        i
        for i, cells in enumerate(texts)
        if cells and len(cells) + (rows[i][0] is None and len(cells) > 1) >= usual
    ]
    wordy = list(itertools.takewhile(lambda i: not any(map(_is_number, texts[i])), full))
    if not wordy:
        two = rows[max(full[0] - 2, 0) : full[0]]
        covered = [cells for cells in itertools.zip_longest(*two) if filled(list(cells))]
        if len(two) == 2 and len(covered) >= usual and filled(two[0][1:]) and filled(two[1]):
            return full[0] - 2  # two rows that name every column between them
        above = texts[full[0] - 1] if full[0] else []
        if len(above) > 1 and len(rows[full[0] - 1]) < usual and not any(map(_is_number, above)):
            return full[0] - 1  # narrower than its rows, which is reported there
        if len(texts[full[0]]) - sum(map(_is_number, texts[full[0]])) < 2:
            raise DataError(f"{file.name} {_NO_HEADER}")
        return full[0]
    # Notes such as `Author, Ada` look like a header too, but an empty row sets them off.
    after_gap = [i for i in wordy[1:] if not texts[i - 1] and len(wordy) < len(full)]
    return after_gap[-1] if after_gap else wordy[0]


def _is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_LIKE.fullmatch(cell))
