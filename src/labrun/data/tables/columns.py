"""Finding a column by the name that the user typed."""

import re
import unicodedata
from collections import Counter

import pandas as pd

from labrun.errors import DataError

_FULL_WIDTH = str.maketrans("（）［］【】", "()[][]")


def plain_name(name: object) -> str:
    """Return a name without the differences that people do not mean: case, spaces, underscores."""
    return re.sub(r"[\s_#-]+", "", unicodedata.normalize("NFKC", str(name))).casefold()


def without_unit(name: str) -> tuple[str, str]:
    """Split `Tc (K)` or `Tc [K]` into the quantity and its unit."""
    inside = r"((?:[^()\[\]]|\([^()]*\)){1,20})"
    match = re.fullmatch(rf"(.+?)\s*[(\[](?!\d+\)){inside}[)\]]", name.translate(_FULL_WIDTH))
    return (match[1], match[2].strip()) if match else (name, "")


def find_column(table: pd.DataFrame, typed: str, setting: str) -> str:
    """Return the one column that the name can mean. Its unit may be left out."""
    names = list(table.columns)
    if f"{typed} (2)" in names and not table[typed].equals(table[f"{typed} (2)"]):
        raise DataError(f"{setting}={typed} could mean either of two columns. Rename one of them.")
    for matches in (
        [name for name in names if name == typed],
        [name for name in names if plain_name(name) == plain_name(typed)],
        [name for name in names if plain_name(without_unit(name)[0]) == plain_name(typed)],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise DataError(f"{setting}={typed} could mean {' or '.join(map(repr, matches))}.")
    if parts := [name for name in names if name.casefold().startswith(f"{typed.casefold()} ")]:
        raise DataError(
            f"{setting}={typed} is not a column. Did you mean {' or '.join(map(repr, parts))}?"
        )
    raise DataError(f"{setting}={typed} is not a column. {columns_found(table)}")


def same_quantity(name: str, others: list[str]) -> list[str]:
    """Return the closest of the headings that differ from this one in spelling or unit alone."""
    quantity, unit = without_unit(name)
    alike = [
        other for other in others if plain_name(without_unit(other)[0]) == plain_name(quantity)
    ]
    in_unit = [other for other in alike if without_unit(other)[1] == unit]
    spelt = [other for other in others if plain_name(other) == plain_name(name)]
    return [name] if name in others else in_unit or spelt or alike


def columns_found(table: pd.DataFrame) -> str:
    text = f"The columns are: {listed(list(table))}."
    if table.attrs.get("separator") and not text.isascii():
        text += (
            " If they look garbled, the likely cause is the file's encoding: set dataset.encoding."
        )
    return text


def listed(names: list[str]) -> str:
    return ", ".join(map(repr, names[:60])) + (", ..." if len(names) > 60 else "")


def in_one_case(labels: list[str]) -> list[str]:
    """Spell the labels that differ only in letter case as most of them are spelt."""
    spelling = {label.casefold(): label for label, _ in reversed(Counter(labels).most_common())}
    return [spelling[label.casefold()] for label in labels]
