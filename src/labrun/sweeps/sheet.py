"""A sheet with a job a row."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.config import catalog
from labrun.config.job import Job
from labrun.config.overrides import key_of, written
from labrun.data.tables.columns import listed, plain_name
from labrun.data.tables.numbers import read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import ConfigError
from labrun.sweeps.reported import COURSE_RESULTS, plain_heading

COURSE_COLUMNS = {"group": "seed", "N_data": "dataset.n_rows", "N_trees": "model.n_estimators"}


@dataclass(frozen=True)
class Row:
    place: str
    overrides: list[str]
    cells: dict[str, Any]
    """What the row says beside its settings."""


def read_jobs(base: Job, command: Sequence[str]) -> list[Row]:
    assert base.sweep.table
    settings = {key: key for key in (*catalog.groups(), *base.params)} | COURSE_COLUMNS
    table = read_table(base.sweep.table, base.sweep.sheet, settings)
    name = Path(base.sweep.table).name
    keys = _settings_by_column(list(table.columns), settings, name)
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
        others = {column: cells[column] for column in table if column not in keys}
        rows.append(
            Row(place, overrides, {"sheet row" if "row" in others else "row": number, **others})
        )
    if not rows:
        raise ConfigError(f"{name} has no row with a setting in it.")
    return rows


def _settings_by_column(columns: list[str], settings: dict[str, str], name: str) -> dict[str, str]:
    known = {plain_name(typed): key for typed, key in settings.items()}
    results = {plain_name(short): short for short in COURSE_RESULTS}
    keys = {}
    for column in columns:
        plain = plain_heading(column)
        if plain in known:
            keys[column] = known[plain]
        elif plain in results or "/" in plain:
            continue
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
    return keys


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
