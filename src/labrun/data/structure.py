"""A column of crystal structures. Stored models name this class and hold its fields."""

import functools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from labrun.data.cache import Arrays
from labrun.data.material import Material, composition_arrays
from labrun.data.representations import Problems
from labrun.data.tables.numerals import is_gap
from labrun.data.tables.structure_files import named_files
from labrun.materials.formulas import Compositions
from labrun.materials.structures.crystal import Crystal, StructureError
from labrun.materials.structures.parsing import is_structure, read_file, read_structure

_LONGEST_LABEL = 80

_read_text = functools.lru_cache(maxsize=5_000)(read_structure)


@dataclass(frozen=True)
class Structure(Material):
    """A value is the JSON of the structure, which needs no file, or None if it cannot be read."""

    folder: str | None = None
    """Where the training files were, if the user named a folder."""
    volumes: tuple[float, float] = (0, math.inf)
    """The least and the greatest volume per atom in training."""

    def read(self, table: pd.DataFrame, heading: str) -> tuple[pd.Series, Problems]:
        files, problems = named_files(table, heading, self.folder), {}
        values: list[str | None] = []
        for row, cell in table[heading].items():
            try:
                values.append(_crystal(cell, files.get(row, [])).as_json())
            except StructureError as error:
                values.append(None)
                problems[row] = _shortened(cell), str(error)
        return pd.Series(values, table.index, object), problems

    def label(self, cell: Any) -> Any:
        """A file goes by its name, and a structure in a cell by its formula."""
        try:
            return _crystal(cell, []).formula if is_structure(cell) else _shortened(cell)
        except StructureError:
            return _shortened(cell)

    def compositions(self, values: list[Any]) -> Compositions:
        return Compositions([_read_text(text).fractions if text else {} for text in values], {})

    def fit(self, values: pd.Series) -> Self:
        volumes = _volumes(values)
        return replace(super().fit(values), volumes=(float(volumes.min()), float(volumes.max())))

    def excursions(self, values: pd.Series) -> list[str]:
        (low, high), volumes = self.volumes, _volumes(values)
        is_outside = (volumes < low * (1 - 1e-6)) | (volumes > high * (1 + 1e-6))
        sizes = np.where(is_outside, f"volume per atom outside {low:.3g} to {high:.3g} Å³", "")
        reasons = zip(super().excursions(values), sizes.tolist(), strict=True)
        return ["; ".join(filter(None, both)) for both in reasons]

    def _compute(self, values: list[Any]) -> Arrays:
        from labrun.materials.structures import featurizer, identity

        crystals = [_read_text(text) if text else None for text in values]
        found = featurizer.featurize(crystals, *self.featurizer.structural())
        compositions = replace(self.compositions(values), problems=found.problems)
        arrays = composition_arrays(self.featurizer, compositions)
        return arrays | {
            "table": np.hstack([arrays["table"], found.table]),
            "labels": np.array([*arrays["labels"], *found.labels], str),
            "material": identity.crystal_numbers(arrays["material"], found.fingerprints),
        }


def _crystal(cell: Any, files: list[Path]) -> Crystal:
    if len(files) > 1:
        raise StructureError("several structure files have that name")
    if files:
        return read_file(files[0])
    if isinstance(cell, str) and ("\n" in cell or "\r" in cell or cell.startswith("{")):
        return _read_text(cell)
    if is_structure(cell):
        return read_structure(cell)
    raise StructureError(
        "the structure is empty" if is_gap(cell) else "no structure file has that name"
    )


def _shortened(cell: Any) -> Any:
    text = " ".join(str(cell).split())
    return cell if len(text) <= _LONGEST_LABEL else text[:_LONGEST_LABEL] + "..."


def _volumes(values: pd.Series) -> np.ndarray:
    return np.array([_read_text(text).volume_per_atom if text else np.nan for text in values])
