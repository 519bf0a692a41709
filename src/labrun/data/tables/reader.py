"""From rows of cells to a table: finding the header, and leaving out what is not data."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.data.tables.cells import check_size, read_cells, signature
from labrun.data.tables.columns import plain_name
from labrun.errors import DataError

_ROWS_SEARCHED = 100
_NUMBER_LIKE = re.compile(r"[-+−]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


def read_table(
    path: str | Path, sheet: str | None = None, expected: Iterable[str] = ()
) -> pd.DataFrame:
    """Read CSV, TSV, xlsx, xls, ods or Parquet, indexed by the row numbers that the user sees.

    Cells are as stored: text stays text, with None for a gap. `expected` names columns that help
    to tell the header from the titles above it.
    """
    file = Path(path).expanduser()
    if signature(file) == b"PAR1":
        return _read_parquet(file)
    rows = iter(read_cells(file, sheet))
    top = [_cleaned(row) for row in itertools.islice(rows, _ROWS_SEARCHED)]
    position = _header_position(top, {plain_name(name) for name in expected}, file)
    header = top[position]
    check_size(file, 0, len(header))
    body = itertools.chain(top[position + 1 :], map(_cleaned, rows))
    kept = {}
    for number, row in enumerate(body, start=position + 2):
        if row != header and _is_data(row):
            if len(row) > len(header):
                _refuse_extra_cells(row, header, number, file)
                del row[len(header) :]
            kept[number] = row
    if not kept:
        raise DataError(f"{file.name} has no rows below its header in row {position + 1}.")
    table = pd.DataFrame(list(kept.values()), list(kept), dtype=object).reindex(
        columns=range(len(header))
    )
    used = [i for i, name in enumerate(header) if name is not None or table[i].notna().any()]
    return (
        table[used]
        .astype(object)
        .set_axis(_unique([header[i] for i in used], used), axis="columns")
    )


def _read_parquet(file: Path) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    try:
        size = parquet.read_metadata(file)
        check_size(file, size.num_rows, size.num_columns)
        table = pd.read_parquet(file)
    except pyarrow.ArrowException as error:
        raise DataError(f"Cannot read {file.name} as Parquet: {error}") from error
    table = table.reset_index(drop=not any(table.index.names)).astype(object)
    table.index += 1
    return table.where(table.notna(), None).set_axis(
        _unique(table.columns, range(table.shape[1])), axis="columns"
    )


def _cleaned(row: list[Any]) -> list[Any]:
    return [
        cell.strip(" \t\n\r\xa0\ufeff\u200b") or None if type(cell) is str else _whole(cell)
        for cell in row
    ]


def _whole(cell: Any) -> Any:
    """A workbook stores 7 as 7.0."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell


def _filled(row: list[Any]) -> list[Any]:
    return [cell for cell in row if cell is not None]


def _is_data(row: list[Any]) -> bool:
    """Tell a row of data from an empty one and from a `# comment`."""
    first = next((cell for cell in row if cell is not None), None)
    return first is not None and not (type(first) is str and first.startswith("# "))


def _header_position(rows: list[list[Any]], expected: set[str], file: Path) -> int:
    filled = [_filled(row) for row in rows]
    if not any(filled):
        raise DataError(f"{file.name} is empty.")
    widths = Counter(len(cells) for cells in filled if cells)
    usual = max((width for width in widths if width > 1), key=lambda w: (widths[w], w), default=1)
    for position, cells in enumerate(filled):
        if len(cells) > usual / 2 and expected & set(map(plain_name, cells)):
            return position

    # pandas leaves the first heading empty.
    full = [
        i
        for i, cells in enumerate(filled)
        if cells and len(cells) + (rows[i][0] is None and len(cells) > 1) >= usual
    ]
    wordy = list(itertools.takewhile(lambda i: not any(map(_is_number, filled[i])), full))
    if not wordy:
        above = filled[full[0] - 1] if full[0] else []
        if len(above) > 1 and len(rows[full[0] - 1]) < usual and not any(map(_is_number, above)):
            return full[0] - 1  # narrower than its rows, which is reported there
        if len(filled[full[0]]) - sum(map(_is_number, filled[full[0]])) < 2:
            raise DataError(f"{file.name} has no header. Add a first row that names the columns.")
        return full[0]
    # Notes such as `Author, Ada` look like a header too, but an empty row sets them off.
    after_gap = [i for i in wordy[1:] if not filled[i - 1] and len(wordy) < len(full)]
    return after_gap[-1] if after_gap else wordy[0]


def _is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(_NUMBER_LIKE.fullmatch(cell))


def _refuse_extra_cells(row: list[Any], header: list[Any], number: int, file: Path) -> None:
    if _filled(row[len(header) :]):
        raise DataError(
            f"Row {number} of {file.name} has {len(row)} cells, but the header has {len(header)}. "
            "Put quotation marks around cells that hold the separator, such as a decimal comma."
        )


def _unique(names: Iterable[Any], positions: Sequence[int]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for name, position in zip(names, positions, strict=True):
        text = f"unnamed {position + 1}" if name is None else " ".join(str(name).split())
        seen[text] += 1
        unique.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return unique
