"""From a workbook to rows of cells."""

import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from labrun.data.tables.limits import MAX_UNPACKED_BYTES, check_size
from labrun.errors import DataError

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula whose result the workbook does not hold."""

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v>(0?)</v>)?</c>'
)


def read_workbook(file: Path, sheet: str | None) -> list[list[Any]]:
    """An error cell is its text, such as `#DIV/0!`. Each row of a merge has the merge's value."""
    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise DataError(f"{file.name} unpacks to more than the limit of 2 GB.")
        with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            name = _sheet_name(book, sheet, file)
            try:
                chosen = book.get_sheet_by_name(name, load_merged_cells=True)
                merges = chosen.merged_cell_ranges
            except MergedCellsNotSupported:
                chosen, merges = (
                    book.get_sheet_by_name(name, load_merged_cells=False),
                    _ods_merges(file, name),
                )
            check_size(file, chosen.height - 1, chosen.width)
            rows: list[list[Any]] = [
                [cell.value if isinstance(cell, CellError) else cell for cell in row]
                for row in chosen.to_python(skip_empty_area=False, preserve_errors=True)
            ]
        uncalculated = _uncalculated(file, name)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise DataError(f"Cannot read {file.name} as a workbook: {error}.") from error
    for row, column in uncalculated:
        if row < len(rows):
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = UNCALCULATED
    for (top, left), (bottom, _) in merges:
        for cells in rows[top + 1 : bottom + 1]:
            if cells[left : left + 1] != [""]:  # pandas writes ods merges that overlap
                break
            cells[left] = rows[top][left]
    return rows


def _ods_merges(file: Path, sheet: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """calamine does not report the merges of an ods file."""
    with zipfile.ZipFile(file) as archive:
        xml = archive.read("content.xml")
    if b"number-rows-spanned" not in xml:
        return []
    tables = ElementTree.fromstring(xml).iter(f"{_ODS}table")
    merges, top = [], 0
    for row in next(t for t in tables if t.get(f"{_ODS}name") == sheet).iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            if (height := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                merges.append(((top, left), (top + height - 1, left)))
            left += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))
    return merges


def _uncalculated(file: Path, sheet: str) -> list[tuple[int, int]]:
    """Find the formulas that a script wrote with no result, or with 0 as a placeholder."""
    if not zipfile.is_zipfile(file):
        return []
    with zipfile.ZipFile(file) as archive:
        try:
            book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
            links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
            entry = next(e for e in book.iterfind(".//{*}sheet") if e.get("name") == sheet)
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            part = next(e.attrib["Target"] for e in links if e.get("Id") == link)
            xml = archive.read(part[1:] if part.startswith("/") else f"xl/{part}")
        except KeyError:  # ods and xlsb have other parts
            return []
    never_opened = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    return [
        (int(row) - 1, sum((letter - 64) * 26**i for i, letter in enumerate(column[::-1])) - 1)
        for column, row, kind, zero in (_FORMULA.findall(xml) if b"<f" in xml else [])
        if never_opened or not (zero or b't="str"' in kind)
    ]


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
