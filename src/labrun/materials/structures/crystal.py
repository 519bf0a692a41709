"""A crystal structure as plain arrays."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from pymatgen.core import Composition

from labrun.errors import DataError
from labrun.materials.elements import ATOMIC_NUMBERS, SYMBOLS
from labrun.materials.formulas import MAX_ELEMENTS

MAX_SITES = 2_000
MAX_VOLUME = 1e6  # Å³

TOO_MANY_SITES = f"the structure has more than {MAX_SITES:,} sites"
NO_CELL = "the structure has no periodic cell"

_NUMBERS = ATOMIC_NUMBERS | {"D": 1, "T": 1}


class StructureError(DataError):
    """A structure that cannot be used. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Crystal:
    """A site that several elements share is listed once for each, with that element's occupancy."""

    lattice: np.ndarray
    """The cell's vectors as rows, in Å."""
    positions: np.ndarray
    """Fractional coordinates."""
    numbers: np.ndarray
    occupancies: np.ndarray

    @classmethod
    def from_dict(cls, structure: dict[str, Any]) -> Self:
        """Take the dictionary of pymatgen's `Structure.as_dict`."""
        if "lattice" not in structure:
            raise StructureError(NO_CELL)
        if len(structure["sites"]) > MAX_SITES:
            raise StructureError(TOO_MANY_SITES)
        atoms = [
            (site["abc"], species["element"], species["occu"])
            for site in structure["sites"]
            for species in site["species"]
            if species["occu"] > 0
        ]
        if not atoms:
            raise StructureError("the structure has no atoms")
        positions, symbols, occupancies = zip(*atoms, strict=True)
        if unknown := set(symbols).difference(_NUMBERS):
            raise StructureError(f"{min(unknown)} is not an element")
        if len(set(symbols)) > MAX_ELEMENTS:
            raise StructureError(f"it has more than {MAX_ELEMENTS} elements")
        return cls(
            np.array(structure["lattice"]["matrix"], float).reshape(3, 3),
            np.array(positions, float).reshape(len(atoms), 3),
            np.array([_NUMBERS[symbol] for symbol in symbols]),
            np.array(occupancies, float),
        )

    def __post_init__(self) -> None:
        if not np.isfinite(self.lattice.sum() + self.positions.sum() + self.occupancies.sum()):
            raise StructureError("a coordinate is not a number")
        if self.volume_per_atom < 1:
            raise StructureError("the cell has less than 1 Å³ an atom")
        if self.volume > MAX_VOLUME:
            raise StructureError(f"the cell is larger than {MAX_VOLUME:,.0f} Å³")

    @cached_property
    def volume(self) -> float:
        return abs(float(np.linalg.det(self.lattice)))

    @property
    def volume_per_atom(self) -> float:
        return self.volume / self.occupancies.sum()

    @cached_property
    def shares(self) -> np.ndarray:
        """Each atom's share of all the atoms in the cell."""
        return self.occupancies / self.occupancies.sum()

    @cached_property
    def fractions(self) -> dict[int, float]:
        """Each element's fraction, by atomic number: the same to the last bit in every cell."""
        totals = np.bincount(self.numbers, self.shares).round(12)
        return {int(number): float(totals[number]) for number in np.flatnonzero(totals)}

    @property
    def formula(self) -> str:
        counts = np.bincount(self.numbers, self.occupancies).round(4)
        return Composition({SYMBOLS[z]: counts[z] for z in self.fractions}).reduced_formula

    def as_dict(self) -> dict[str, Any]:
        """Return what pymatgen's `Structure.from_dict` takes."""
        sites: dict[tuple[float, ...], list[dict[str, Any]]] = {}
        atoms = zip(self.positions.tolist(), self.numbers, self.occupancies.tolist(), strict=True)
        for position, number, occupancy in atoms:
            species = {"element": SYMBOLS[number], "occu": occupancy}
            sites.setdefault(tuple(position), []).append(species)
        return {
            "lattice": {"matrix": self.lattice.tolist()},
            "sites": [{"abc": list(abc), "species": species} for abc, species in sites.items()],
        }

    def as_json(self) -> str:
        return json.dumps(self.as_dict())
