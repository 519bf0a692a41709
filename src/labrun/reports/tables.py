"""Writing tables so that text stays text in a spreadsheet."""

import re
from pathlib import Path

import pandas as pd
from pandas.api.types import infer_dtype

# A spreadsheet would run these as a formula; a signed number is harmless.
_RUNS_AS_FORMULA = re.compile(r"(?![+-]?[\d.,]+(e[+-]?\d+)?$)\s*[=+\-@]|[\t\r]", re.IGNORECASE)
_XLSX_OPTIONS = {"strings_to_formulas": False, "strings_to_urls": False}


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write csv, xlsx or parquet, by the path's ending."""
    if path.suffix == ".parquet":
        mixed = (name for name, cells in table.items() if infer_dtype(cells).startswith("mixed"))
        table.astype(dict.fromkeys(mixed, "string")).to_parquet(path, index=False)
    elif path.suffix == ".xlsx":
        with pd.ExcelWriter(path, "xlsxwriter", engine_kwargs={"options": _XLSX_OPTIONS}) as book:
            table.to_excel(book, index=False)
            next(iter(book.sheets.values())).autofit()
    else:
        guarded = table.apply(lambda cells: cells.map(_as_text) if cells.dtype == object else cells)
        guarded.rename(columns=_as_text).to_csv(path, index=False)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _RUNS_AS_FORMULA.match(cell) else cell
