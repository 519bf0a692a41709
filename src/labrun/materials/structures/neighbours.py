"""The pairs of atoms that are near each other, across the cell's boundaries."""

import functools
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from pymatgen.core import Lattice
from scipy.spatial import KDTree

from labrun.materials import elements
from labrun.materials.structures.crystal import Crystal, StructureError

# In Å. It is no round number, so that no model crystal has a shell exactly on it.
CUTOFF = 6.5137

_OVERLAP = 0.5  # Å
_SPLIT_SITE = 0.7  # of the sum of the radii
_FULL = 0.99
_MOST_SKEW = 2
_MOST_IMAGES = 2_000_000


@functools.cache
def atomic(name: str) -> np.ndarray:
    """Return a Magpie property by atomic number. Unknown values are the median of the others."""
    values = elements.magpie_property(name)
    return np.where(np.isnan(values), np.nanmedian(values), values)


def radii(crystal: Crystal) -> np.ndarray:
    return atomic("CovalentRadius")[crystal.numbers] / 100


@dataclass(frozen=True)
class Pairs:
    """Each pair is listed from both ends, in the order of `centre`."""

    centre: np.ndarray
    other: np.ndarray
    image: np.ndarray
    """The cell that the other atom is in."""
    vector: np.ndarray
    distance: np.ndarray

    def where(self, chosen: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def compact(crystal: Crystal) -> Crystal:
    """Return the crystal in a cell that is not very skewed, with every atom inside it."""
    lattice, positions = crystal.lattice, crystal.positions
    if np.linalg.norm(lattice, axis=1).prod() > _MOST_SKEW * crystal.volume:
        lattice = Lattice(lattice).lll_matrix
        positions = positions @ (crystal.lattice @ np.linalg.inv(lattice)).round()
    return Crystal(lattice, positions % 1, crystal.numbers, crystal.occupancies)


def integer_grid(reach: np.ndarray) -> np.ndarray:
    """Return every triple of whole numbers from −reach to reach, in ascending order."""
    return np.indices(2 * reach + 1).reshape(3, -1).T - reach


def find_pairs(crystal: Crystal) -> Pairs:
    """Take a compact crystal. Partly occupied sites too close to be filled at once are no pair."""
    margin = CUTOFF * np.linalg.norm(np.linalg.inv(crystal.lattice), axis=0)
    if (2 * np.ceil(margin) + 1).prod() * len(crystal.numbers) > _MOST_IMAGES:
        raise StructureError("the cell is too thin")
    images = integer_grid(np.ceil(margin).astype(int))
    copies = crystal.positions + images[:, None]
    image, atom = np.nonzero((np.abs(copies - 0.5) <= margin + 0.5).all(axis=2))
    inside, around = crystal.positions @ crystal.lattice, copies[image, atom] @ crystal.lattice
    trees = (KDTree(points, balanced_tree=False) for points in (inside, around))
    found = KDTree.sparse_distance_matrix(*trees, CUTOFF, output_type="ndarray")
    found = found[found["i"].argsort(kind="stable")]
    centre, copy, distance = found["i"], found["j"], found["v"]
    other, radius, is_full = atom[copy], radii(crystal), crystal.occupancies > _FULL
    overlaps = distance < _OVERLAP
    if (overlaps & is_full[centre] & is_full[other]).sum() > is_full.sum():
        raise StructureError(f"two atoms are less than {_OVERLAP} Å apart")
    is_split = distance < _SPLIT_SITE * (radius[centre] + radius[other])
    pairs = Pairs(centre, other, images[image[copy]], around[copy] - inside[centre], distance)
    return pairs.where(~overlaps & ~(is_split & ~is_full[centre] & ~is_full[other]))


def fading(distance: np.ndarray) -> np.ndarray:
    """Return a weight that falls smoothly to 0 at the cutoff."""
    return (1 - (distance / CUTOFF) ** 6) ** 2
