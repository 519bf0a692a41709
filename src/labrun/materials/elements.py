"""Element data as arrays indexed by atomic number."""

import functools
import importlib.util
import re
import warnings
from pathlib import Path
from typing import Literal

import numpy as np
from pymatgen.core import Element

OxidationStates = Literal["course", "pymatgen"]

ELEMENTS = [Element.from_Z(number) for number in range(1, 119)]
ATOMIC_NUMBERS: dict[str, int] = {element.symbol: element.Z for element in ELEMENTS}
SYMBOLS = {number: symbol for symbol, number in ATOMIC_NUMBERS.items()}

# Where pymatgen 2024.3.1, which the course's answers came from, differs from later releases.
COURSE_OXIDATION_STATES = {
    "C": (-4, 4),
    "Br": (-1, 1, 3, 5, 7),
    "Re": (4,),
    "Kr": (),
    "Xe": (),
    "Rf": (),
}


@functools.cache
def magpie_property(name: str) -> np.ndarray:
    """Read one of matminer's Magpie tables, without the seconds that importing matminer takes."""
    spec = importlib.util.find_spec("matminer")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "utils" / "data_files" / "magpie_elementdata"
    lines = (folder / f"{name}.table").read_text(encoding="ascii").splitlines()[: len(ELEMENTS)]
    values = np.full(len(ELEMENTS) + 1, np.nan)
    values[1 : len(lines) + 1] = [
        float(line) if re.match(r"\s*-?[\d.]", line) else np.nan for line in lines
    ]
    return values


@functools.cache
def electronegativity() -> np.ndarray:
    """Return pymatgen's Pauling electronegativities, with NaN where it has none."""
    with warnings.catch_warnings(action="ignore"):
        return np.array([np.nan, *(element.X for element in ELEMENTS)])


@functools.cache
def oxidation_states(version: OxidationStates) -> np.ndarray:
    """Return a row of common oxidation states for each element, padded with NaN."""
    stated = COURSE_OXIDATION_STATES if version == "course" else {}
    states = [stated.get(element.symbol, element.common_oxidation_states) for element in ELEMENTS]
    table = np.full((len(ELEMENTS) + 1, max(map(len, states))), np.nan)
    for number, row in enumerate(states, start=1):
        table[number, : len(row)] = row
    return table
