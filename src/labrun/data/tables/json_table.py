"""A table stored as JSON, as matminer and pandas write it."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from labrun.data.tables.limits import MAX_UNPACKED_BYTES, check_size
from labrun.errors import DataError

GZIP = b"\x1f\x8b"


def read_json(file: Path, is_packed: bool) -> pd.DataFrame:
    """Objects in cells become text: a composition its formula, and anything else its JSON."""
    try:
        with (gzip.open if is_packed else open)(file, "rb") as stream:
            content = b""
            while len(content) <= MAX_UNPACKED_BYTES and (part := stream.read(1 << 28)):
                content += part
        if len(content) > MAX_UNPACKED_BYTES:
            raise DataError(f"{file.name} unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB.")
        stored = json.loads(content)
        if isinstance(stored, dict) and {"columns", "data"} <= set(stored):
            table = pd.DataFrame(stored["data"], columns=stored["columns"], dtype=object)
        else:
            table = pd.DataFrame(stored, dtype=object)
    except (OSError, EOFError, zlib.error, ValueError, TypeError, RecursionError) as error:
        if isinstance(error, DataError):
            raise
        raise DataError(f"Cannot read {file.name} as a JSON table: {error}") from error
    check_size(file, *table.shape)
    if table.empty:
        raise DataError(f"{file.name} is empty.")
    return table.map(_as_cell).reset_index(drop=True)


def _as_cell(value: Any) -> Any:
    if isinstance(value, dict):
        amounts = {key: amount for key, amount in value.items() if not key.startswith("@")}
        if all(key.istitle() and isinstance(n, int | float) for key, n in amounts.items()):
            return "".join(f"{symbol}{amount:.12g}" for symbol, amount in amounts.items())
    return msgspec.json.encode(value).decode() if isinstance(value, dict | list) else value
