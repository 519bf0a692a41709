"""From a file to rows of cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import charset_normalizer

from labrun.data.tables.limits import MAX_BYTES, check_size
from labrun.data.tables.workbook import read_workbook
from labrun.errors import DataError, suggest

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MOST_STRAY_BYTES = 10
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


def read_cells(
    file: Path, sheet: str | None, encoding: str | None, likely_encoding: str | None
) -> tuple[Iterable[list[Any]], str | None]:
    """Return the rows, counted from the first line, and the separator if the file is text."""
    if signature(file) in _WORKBOOK_SIGNATURES:
        return read_workbook(file, sheet), None
    text = _decode(file, encoding, likely_encoding)
    check_size(file, max(text.count("\n"), text.count("\r")) - 1, 0)
    lines = io.StringIO(text, newline=None)
    sample = list(itertools.islice(lines, _LINES_SAMPLED))
    separator = _separator(sample)
    return _text_rows(file, itertools.chain(sample, lines, [_END]), separator), separator


def _decode(file: Path, encoding: str | None, likely: str | None) -> str:
    if encoding:
        text = file.read_bytes().decode(encoding, "replace")
        is_garbled = text.count("\ufffd") > _MOST_STRAY_BYTES
    else:
        # A guess among all encodings misreads short Windows-1252 files.
        among = [*_UNICODE, likely or "cp1252"]
        guess = charset_normalizer.from_path(file, cp_isolation=among, threshold=0.6).best()
        text = str(guess)
        # Text taken for UTF-16 by mistake has no line ends.
        is_garbled = guess is None or not (text.isascii() or re.search(r"[\n\r,;\t]", text))
    if is_garbled or "\0" in text:
        raise DataError(
            f"{file.name} is not a table or, more likely, is text in another encoding. Name that, "
            "as in dataset.encoding=shift_jis or gbk, or save it as CSV (UTF-8), xlsx or Parquet."
        )
    return text.removeprefix("\ufeff")


def _text_rows(file: Path, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_BYTES)  # a cell may hold a whole CIF
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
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
