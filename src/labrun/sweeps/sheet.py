"""A sheet with a job a row, and perhaps the results that its author reports."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.config import catalog
from labrun.config.job import Job
from labrun.config.overrides import key_of, written
from labrun.data.tables.columns import listed, plain_name, without_unit
from labrun.data.tables.numbers import is_gap, read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import ConfigError

COURSE_COLUMNS = {"group": "seed", "N_data": "dataset.n_rows", "N_trees": "model.n_estimators"}
REPORTED = {
    "r2": "test/r2",
    "mae": "test/mae",
    "rmse": "test/rmse",
    "n_relevant": "shap/n_relevant",
}


@dataclass(frozen=True)
class Row:
    place: str
    overrides: list[str]
    extras: dict[str, Any]
    reported: dict[str, Any]


def read_jobs(base: Job, command: Sequence[str]) -> list[Row]:
    assert base.sweep.table
    settings = {key: key for key in (*catalog.groups(), *base.params)} | COURSE_COLUMNS
    table = read_table(base.sweep.table, base.sweep.sheet, settings)
    name = Path(base.sweep.table).name
    keys, reported = _meanings(list(table.columns), settings, name)
    for column, key in keys.items():
        if key in map(key_of, command):
            raise ConfigError(f"{key} is set both on the command line and by {name}'s {column!r}.")
    words = {column: _overrides(table, column, key) for column, key in keys.items()}
    rows = []
    for number, cells in table.iterrows():
        overrides = [words[column][number] for column in keys if number in words[column]]
        if not overrides:
            continue
        place = f"Row {number} of {name}: "
        if "seed" in keys.values() and "seed" not in map(key_of, overrides):
            raise ConfigError(f"{place}the group or seed is missing.")
        extras = {column: cells[column] for column in table if column not in keys | reported}
        claims = {short: cells[column] for column, short in reported.items()}
        rows.append(Row(place, overrides, {"row": number, **extras}, claims))
    if not rows:
        raise ConfigError(f"{name} has no row with a setting in it.")
    return rows


def verdict(reported: Any, actual: float | None) -> str:
    """Say whether the result rounds to the reported one, at as many digits as were typed."""
    if is_gap(reported) or actual is None:
        return ""
    text = re.sub(r"\s*K$", "", str(reported).replace(",", ".").replace("−", "-"))
    try:
        claim = Decimal(text.rstrip("% ")).scaleb(-2 if text.endswith("%") else 0)
        half_digit = 0.5 * 10.0 ** int(claim.as_tuple().exponent)
    except (InvalidOperation, ValueError, OverflowError):
        return "unreadable"
    return "yes" if abs(float(claim) - actual) <= half_digit + 1e-9 else "no"


def _meanings(
    columns: list[str], settings: dict[str, str], name: str
) -> tuple[dict[str, str], dict[str, str]]:
    """Map columns to the settings they give and to the results they report."""
    known = {plain_name(typed): key for typed, key in settings.items()}
    results = {
        plain_name(typed): short for short, key in REPORTED.items() for typed in (short, key)
    }
    keys, reported = {}, {}
    for column in columns:
        plain = plain_name(without_unit(column)[0]).replace("^", "")
        if plain in known:
            keys[column] = known[plain]
        elif plain in results:
            reported[column] = results[plain]
        elif re.fullmatch(r"[a-z_]{2,}(\.[a-z_]\w+)+", column):
            keys[column] = column  # perhaps of another model; composing the row will tell
        elif close := difflib.get_close_matches(plain, [*known, *results], 1, 0.84) + [
            k for k in known if k.endswith(f".{plain}") and "_" in known[k]
        ]:
            meant = known.get(close[0]) or results[close[0]]
            raise ConfigError(f"{name} has a column {column!r}. If that means {meant}, call it so.")
    if not keys:
        raise ConfigError(
            f"No column of {name} is a setting. It has {listed(columns)}; it needs such as group, "
            "N_data, N_trees or model.max_depth."
        )
    if len(set(keys.values())) < len(keys):
        raise ConfigError(f"Two of these columns of {name} are one setting: {listed(list(keys))}.")
    return keys, reported


def _overrides(table: pd.DataFrame, column: str, key: str) -> dict[int, str]:
    cells = table[column]
    if key in COURSE_COLUMNS.values():  # counts, so 2,000 and 2.000 can only be two thousand
        cells = cells.map(
            lambda c: re.sub(r"(?<=\d)[,.](?=\d{3}(\D|$))", "", c) if isinstance(c, str) else c
        )
    numbers = read_numbers(table.assign(**{column: cells}), column)
    words = {}
    for (row, cell), number in zip(cells.items(), numbers, strict=True):
        if number == number:
            whole = number.is_integer()
            words[row] = written(key, int(number) if whole else number)
        elif isinstance(cell, str) and re.fullmatch(
            r"\[[^$]*\]|null|true|false", cell, re.IGNORECASE
        ):
            words[row] = f"{key}={cell}"
        elif cell is not None and cell == cell:
            words[row] = written(key, cell)
    return words
