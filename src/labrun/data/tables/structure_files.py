"""Finding the structure files that a table's cells name."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from labrun.errors import DataError
from labrun.paths import launch_folder

_VASP = ("CONTCAR", "POSCAR")
_FILE = re.compile(
    r"([^.].*)\.(?:cif|vasp|poscar|xyz|extxyz|json)(?:\.gz)?|(?:POS|CONT)CAR[-_.]?(.*)",
    re.IGNORECASE,
)
_MAY_BE_TABLE = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|parquet|json)(\.gz)?$", re.IGNORECASE)
_LONGEST_PATH = 1_000


def is_structure_file(name: str) -> bool:
    return bool(_FILE.fullmatch(name)) and not _MAY_BE_TABLE.search(name)


def table_of_files(path: Path, heading: str) -> pd.DataFrame:
    """Return a table that names one structure file, or all those in and below a folder."""
    folder, files = (path, sorted(path.rglob("*"))) if path.is_dir() else (path.parent, [path])
    names = [file.relative_to(folder).as_posix() for file in files if is_structure_file(file.name)]
    if not names:
        raise DataError(f"{path} is a folder, and has no CIF, POSCAR or XYZ file. Name a table.")
    table = pd.DataFrame({heading: names}, range(1, len(names) + 1), dtype=object)
    table.attrs["folder"] = str(folder)
    return table


def named_files(table: pd.DataFrame, heading: str, folder: str | None) -> dict[Any, list[Path]]:
    """Return the files that each row may mean, all from the first folder that has any.

    `folder` is that of the training files. A later table's own files come before them, since
    their ids may be the same.
    """
    names = {
        row: str(cell).replace("\\", "/")
        for row, cell in table[heading].dropna().items()
        if isinstance(cell, str | int | Path)
        and 0 < len(str(cell)) < _LONGEST_PATH
        and not re.search(r"[\n\r\0]|^\{", str(cell))
    }
    beside = Path(table.attrs.get("folder") or launch_folder())
    named = [beside / Path(folder).name, beside, folder] if folder else [beside, launch_folder()]
    for place in filter(None, [table.attrs.get("structures"), *named] if names else []):
        by_id = _files_by_id(Path(place))
        found = {row: by_id.get(name) or _at(Path(place, name)) for row, name in names.items()}
        if any(found.values()):
            return found
    return {}


def _files_by_id(folder: Path) -> dict[str, list[Path]]:
    """`mp-149` names `mp-149.cif` or `POSCAR_mp-149`."""
    files = defaultdict(list)
    for file in folder.glob("*"):
        if match := _FILE.fullmatch(file.name):
            files[match[1] or match[2]].append(file)
    return files


def _at(path: Path) -> list[Path]:
    """A folder stands for its CONTCAR, or else its POSCAR."""
    options = (path, *(path / name for name in _VASP))
    # Unlike Path.is_file, this takes a name that is too long for a missing file.
    return [file for file in options if os.path.isfile(file)][:1]  # noqa: PTH113
