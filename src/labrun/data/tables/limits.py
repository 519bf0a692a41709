"""The largest table that is read."""

from pathlib import Path

from labrun.errors import DataError

MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000


def check_size(file: Path, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise DataError(
            f"{file.name} is past the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns."
        )
