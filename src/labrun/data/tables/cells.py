"""From a file to rows of cells."""

import csv
import io
import itertools
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from labrun.errors import DataError, suggest

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = "\t;|,"  # on a tie the earlier wins, since commas are also decimal marks
_LINES_SAMPLED = 200
_END = "\0"  # a last line of our own, which an open quotation mark would swallow


def signature(file: Path) -> bytes:
    """Return the file's first bytes, which tell its format better than its name does."""
    if not file.is_file():
        neighbours = [path.name for path in file.parent.glob("*.*")][:200]
        hint = suggest(file.name, neighbours) if neighbours else ""
        raise DataError(
            f"There is no file {file}. {hint if hint.startswith('Did') else ''}".strip()
        )
    if file.stat().st_size > MAX_BYTES:
        raise DataError(f"{file.name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    with file.open("rb") as stream:
        return stream.read(4)


def check_size(file: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise DataError(
            f"{file.name} is past the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
        )


def read_cells(file: Path, sheet: str | None) -> Iterable[list[Any]]:
    """Return the rows of a workbook or a text file, counted from the first line."""
    if signature(file) in _WORKBOOK_SIGNATURES:
        return _workbook_rows(file, sheet)
    return _text_rows(file)


def _workbook_rows(file: Path, sheet: str | None) -> list[list[Any]]:
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise DataError(f"{file.name} unpacks to more than the limit of 2 GB.")
        with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            chosen = book.get_sheet_by_name(_sheet_name(book, sheet, file), load_merged_cells=False)
            check_size(file, chosen.height - 1, chosen.width)
            return chosen.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise DataError(f"Cannot read {file.name} as a workbook: {error}.") from error


def _sheet_name(book: CalamineWorkbook, wanted: str | None, file: Path) -> str:
    names = book.sheet_names
    if wanted is not None:
        for name in names:
            if name.strip().casefold() == wanted.strip().casefold():
                return name
        if wanted.isdigit() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise DataError(f"{file.name} has no sheet {wanted!r}. Its sheets are: {', '.join(names)}.")
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) > 1:
        # A cover note or an empty sheet is no rival to a table.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in shown)
        shown = [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1] or shown[:1]
    if len(shown) > 1:
        raise DataError(
            f"{file.name} has tables on several sheets: {', '.join(shown)}. Choose one with the "
            "`sheet` setting that goes with the file's path."
        )
    return (shown or names)[0]


def _text_rows(file: Path) -> Iterator[list[str]]:
    decoded = charset_normalizer.from_path(file, cp_isolation=_ENCODINGS, threshold=0.6).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise DataError(
            f"{file.name} is not a table. Save it as CSV (UTF-8), xlsx, ods or Parquet."
        )
    check_size(file, max(text.count("\n"), text.count("\r")) - 1, 0)
    lines = io.StringIO(text, newline=None)
    sample = list(itertools.islice(lines, _LINES_SAMPLED))
    rest = itertools.chain(sample, lines, [_END])
    reader = csv.reader(rest, delimiter=_separator(sample), skipinitialspace=True)
    try:
        for number, row in enumerate(reader, start=1):
            if row and row[-1].endswith(_END):
                if row != [_END]:
                    raise DataError(
                        f"In {file.name}, a quotation mark in row {number} is not closed."
                    )
                return
            yield row
    except csv.Error as error:
        raise DataError(f"Cannot read {file.name} at line {reader.line_num}: {error}.") from error


def _separator(lines: list[str]) -> str:
    """Return the character that cuts the most lines into the same number of cells."""

    def agreement(separator: str) -> int:
        rows = csv.reader(
            (line[:100_000] for line in lines), delimiter=separator, skipinitialspace=True
        )
        try:
            widths = Counter(len(row) for row in rows if any(row))
        except csv.Error:
            return 0
        regular = max((count for width, count in widths.items() if width > 1), default=0)
        return regular if regular > widths[1] / 2 else 0

    best = max(_SEPARATORS, key=agreement)
    if agreement(best):
        return best
    return " " if agreement(" ") >= 0.9 * sum(map(bool, map(str.strip, lines))) else "\t"
