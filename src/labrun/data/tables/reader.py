"""From rows of cells to a table, leaving out what is not data."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.data.tables.cells import read_cells, signature
from labrun.data.tables.columns import plain_name
from labrun.data.tables.header import filled, find_header
from labrun.data.tables.json_table import GZIP, read_json
from labrun.data.tables.limits import check_size
from labrun.data.tables.structure_files import is_structure_file, table_of_files
from labrun.errors import DataError
from labrun.paths import absolute

_ROWS_SEARCHED = 100


def read_table(
    path: str | Path,
    sheet: str | None = None,
    expected: Iterable[str] = (),
    encoding: str | None = None,
    *,
    likely_encoding: str | None = None,
    may_be_empty: bool = False,
) -> pd.DataFrame:
    """Read CSV, TSV, xlsx, xls, ods, Parquet or JSON, indexed by the row numbers that users see.

    Cells are as stored: text stays text, with None for a gap. `expected` names columns that help
    to tell the header from the titles above it. Without an `encoding`, text is taken for Unicode
    or else for the `likely_encoding`, by default Windows-1252.

    A structure file, or a folder of them, is a table of their names under the first expected one.
    """
    file, expected = absolute(path), list(expected)
    if file.is_dir() or (file.is_file() and is_structure_file(file.name)):
        return table_of_files(file, next(iter(expected), "structure"))
    start = signature(file)
    if start == b"PAR1":
        table = _numbered(_read_parquet(file))
    elif start.startswith((GZIP, b'{"', b"[{")) or file.suffix.lower() == ".json":
        table = _numbered(read_json(file, start.startswith(GZIP)))
    else:
        table = _read_sheet(file, sheet, expected, encoding, likely_encoding, may_be_empty)
    table.attrs["folder"] = str(file.parent)  # where to look for files that its cells name
    return table


def _read_sheet(
    file: Path,
    sheet: str | None,
    expected: list[str],
    encoding: str | None,
    likely_encoding: str | None,
    may_be_empty: bool,
) -> pd.DataFrame:
    cells, separator = read_cells(file, sheet, encoding, likely_encoding)
    rows = iter(cells)
    top = [_cleaned(row) for row in itertools.islice(rows, _ROWS_SEARCHED)]
    header, start, end = find_header(top, {plain_name(name) for name in expected}, file)
    header_rows = top[start:end]
    check_size(file, 0, len(header))
    body = itertools.chain(top[end:], map(_cleaned, rows))
    kept = {}
    for number, row in enumerate(body, start=end + 1):
        if row not in header_rows and _is_data(row):
            if len(row) > len(header):
                _refuse_extra_cells(row, header, number, file)
                del row[len(header) :]
            kept[number] = row
    if not kept and not may_be_empty:
        raise DataError(f"{file.name} has no rows below its header in row {end}.")
    table = pd.DataFrame(list(kept.values()), list(kept), dtype=object).reindex(
        columns=range(len(header))
    )
    used = [i for i, name in enumerate(header) if name is not None or table[i].notna().any()]
    table = table[used].astype(object)
    table.columns = _unique([header[i] for i in used], used)
    table.attrs["separator"] = separator  # evidence for the decimal mark, and of a text file
    return table


def _read_parquet(file: Path) -> pd.DataFrame:
    import pyarrow
    from pyarrow import parquet

    try:
        size = parquet.read_metadata(file)
        check_size(file, size.num_rows, size.num_columns)
        return pd.read_parquet(file)
    except pyarrow.ArrowException as error:
        raise DataError(f"Cannot read {file.name} as Parquet: {error}") from error


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=not any(table.index.names)).astype(object)
    table.index += 1
    return table.where(table.notna(), None).set_axis(
        _unique(table.columns, range(table.shape[1])), axis="columns"
    )


def _cleaned(row: list[Any]) -> list[Any]:
    return [
        cell.strip(" \t\n\r\xa0\u202f\u3000\ufeff\u200b") or None
        if type(cell) is str
        else _whole(cell)
        for cell in row
    ]


def _whole(cell: Any) -> Any:
    """A workbook stores 7 as 7.0."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell


def _is_data(row: list[Any]) -> bool:
    """Tell a row of data from an empty one and from a `# comment`."""
    first = next((cell for cell in row if cell is not None), None)
    is_comment = type(first) is str and first.startswith("# ") and "\n" not in first  # or a CIF
    return first is not None and not is_comment


def _refuse_extra_cells(row: list[Any], header: list[Any], number: int, file: Path) -> None:
    if filled(row[len(header) :]):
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
