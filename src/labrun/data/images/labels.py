"""Labelling pictures from a table that has a row for each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

import pandas as pd

from labrun import paths
from labrun.data import roles
from labrun.data.images.collection import ImageCollection, Picture, Quantity
from labrun.data.images.config import FolderConfig
from labrun.data.representations import spelling
from labrun.data.source import checksum, digest
from labrun.data.tables.columns import find_column, in_one_case, listed, without_unit
from labrun.data.tables.numbers import is_gap, read_measurements
from labrun.data.tables.reader import read_table
from labrun.errors import DataError


def label_from_table(collection: ImageCollection, config: FolderConfig) -> ImageCollection:
    """Give each picture its row's class or number, and its group if a column holds that."""
    file = paths.absolute(str(config.labels))
    expected = filter(None, [config.image, config.target])
    table = read_table(file, config.sheet, expected, config.encoding)
    image, matches = _match_files(table, [p.name for p in collection.pictures], config)
    groups = _groups(table.drop(columns=image), config)
    free = [name for name in table if name not in (image, groups.name)]
    target = _target_column(table[matches.map(bool)], config.target, free)
    labels, quantity = _read_target(table, target, config.kind, matches.map(bool))

    rejections, rows_of = [*collection.rejections], defaultdict(list)
    for row, found in matches.items():
        if len(found) > 1:
            both = " and ".join(collection.pictures[at].name for at in found[:2])
            raise DataError(
                f"Row {row} of {file.name} could mean {both}. Write each picture's path within "
                f"{config.path} in the column {image!r}."
            )
        if found:
            rows_of[found[0]].append(row)
        else:
            rejections.append((row, table[image][row], "the table names a picture that is missing"))

    pictures: list[Picture] = []
    for position, picture in enumerate(collection.pictures):
        rows = rows_of[position]
        answers = {labels[row] for row in rows if row in labels}
        if len(answers) == 1:
            pictures.append(replace(picture, label=answers.pop(), group=groups[rows[0]]))
            continue
        reason = f"its rows disagree on {target}" if answers else f"its {target} is not readable"
        reason = reason if rows else f"{file.name} has no row for it"
        rejections.append((rows[0] if rows else picture.number, picture.name, reason))
    source = replace(collection.source, sha256=digest([collection.source.sha256, checksum(file)]))
    return ImageCollection(collection.title, source, pictures, tuple(rejections), quantity)


def _match_files(
    table: pd.DataFrame, names: list[str], config: FolderConfig
) -> tuple[str, pd.Series]:
    """Return the column that names the pictures, and the positions that each cell can mean."""
    positions = defaultdict(list)
    for position, name in enumerate(names):
        without_ending = name.removesuffix(PurePosixPath(name).suffix)
        for tail in {*_tails(name), *_tails(without_ending)}:
            positions[tail].append(position)

    def meanings(cell: object) -> list[int]:
        # The cell may hold a longer path, from another computer.
        tails = [] if pd.isna(cell) else _tails(str(cell))
        return next((positions[tail] for tail in tails if tail in positions), [])

    columns = [find_column(table, config.image, "dataset.image")] if config.image else [*table]
    matches = {name: table[name].map(meanings) for name in columns}
    found = {name: len({cell[0] for cell in cells if cell}) for name, cells in matches.items()}
    if not (most := max(found.values())):
        raise DataError(
            f"None of the columns {listed(columns)} of {config.labels} names a picture, such as "
            f"{names[0]}. Check dataset.labels and dataset.path."
        )
    best = [name for name in columns if found[name] == most]
    # Row numbers match files called 1.png by chance, and so give way to whole file names.
    best = [name for name in best if not roles.holds_numbers(table[name])] or best
    if any(not matches[name].equals(matches[best[0]]) for name in best):
        raise DataError(f"Any of {listed(best)} could name the pictures. Set dataset.image.")
    return best[0], matches[best[0]]


def _tails(path: str) -> Iterable[str]:
    """Return `a/b/c`, `b/c` and `c`, in one spelling. A spreadsheet turns 007 into 7."""
    parts = re.split(r"[/\\]+", unicodedata.normalize("NFC", path).casefold())
    parts[-1] = re.sub(r"^0+(?=\d+$)", "", parts[-1])
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _groups(table: pd.DataFrame, config: FolderConfig) -> pd.Series:
    """Without `dataset.group`, a column of repeated specimen names is taken, as in any table."""
    if config.group is None:
        names = roles.sample_names(table.drop(columns=_named(table, config.target)))
    else:
        names = next((table[name] for name in _named(table, config.group)), None)
    if names is None:
        return pd.Series("", table.index)
    return names.map(lambda cell: "" if is_gap(cell) else spelling(cell))


def _named(table: pd.DataFrame, typed: str | None) -> list[str]:
    try:
        return [find_column(table, typed, "")] if typed else []
    except DataError:
        return []


def _target_column(table: pd.DataFrame, typed: str | None, free: list[str]) -> str:
    if len(free) == 1 and not typed:
        return free[0]
    numeric = [name for name in free if roles.holds_numbers(table[name])]
    return roles.target_column(table, typed, free, numeric)


def _read_target(
    table: pd.DataFrame, name: str, kind: str, used: pd.Series
) -> tuple[dict[int, str] | dict[int, float], Quantity | None]:
    """Return the label of each row that has one, and what they measure if they are numbers."""
    cells = table[name][used]
    if cells.isna().all():
        raise DataError(f"The column {name!r} is empty. Fill it in, or set dataset.target.")
    is_numeric = kind == "regression" or roles.holds_numbers(cells)
    numbers = read_measurements(table[used], name) if is_numeric else None
    if roles.holds_classes(cells, numbers, kind) or numbers is None:
        # `None` and `-` are how people write the class that has no defect.
        classes = cells.dropna().map(str)
        classes = classes[~classes.map(_is_unknown)]
        return dict(zip(classes.index, in_one_case([*classes]), strict=True)), None
    quantity, unit = without_unit(name)
    return numbers.values.dropna().to_dict(), Quantity(quantity, numbers.format.unit or unit)


def _is_unknown(label: str) -> bool:
    return roles.is_error(label) or (is_gap(label) and label.casefold() not in ("none", "-"))
