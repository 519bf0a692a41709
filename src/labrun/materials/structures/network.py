"""How long bonds must be before they join the atoms into chains, layers and a framework."""

import numpy as np
from numba import njit

from labrun.materials.structures.crystal import Crystal
from labrun.materials.structures.neighbours import Pairs, radii

LABELS = (
    *(f"bond gap to form {what}" for what in ("chains", "layers", "a framework")),
    "bond gap from chains to layers",
    "bond gap from layers to a framework",
)

_WIDEST_GAP = 3.5  # Å


def describe_network(crystal: Crystal, pairs: Pairs) -> np.ndarray:
    """A bond's gap is its length less the two covalent radii."""
    radius = radii(crystal)
    gap = pairs.distance - radius[pairs.centre] - radius[pairs.other]
    order = np.flatnonzero((gap < _WIDEST_GAP) & (pairs.centre <= pairs.other))
    order = order[gap[order].argsort()]
    bonds = _first_bonds(pairs.centre[order], pairs.other[order], pairs.image[order], len(radius))
    gaps = np.append(gap[order], _WIDEST_GAP)[bonds]
    return np.append(gaps, np.diff(gaps))


@njit(cache=True, nogil=True)
def _first_bonds(first: np.ndarray, second: np.ndarray, image: np.ndarray, n: int) -> np.ndarray:
    """Add bonds in turn. Return the first that makes some cluster periodic in 1, 2 and 3 ways."""
    found = np.full(3, len(first))
    cluster, cell = np.arange(n), np.zeros((n, 3), np.int64)
    periods, rank = np.zeros((n, 3, 3), np.int64), np.zeros(n, np.int64)
    step = np.zeros(3, np.int64)
    for bond in range(len(first)):
        ours, theirs = cluster[first[bond]], cluster[second[bond]]
        for axis in range(3):
            step[axis] = cell[first[bond], axis] + image[bond, axis] - cell[second[bond], axis]
        if ours == theirs:  # the bond leads to a copy of the cluster, `step` cells away
            rank[ours] = _extended(periods[ours], rank[ours], step)
        else:
            for atom in range(n):
                if cluster[atom] == theirs:
                    cluster[atom] = ours
                    for axis in range(3):
                        cell[atom, axis] += step[axis]
            for k in range(rank[theirs]):
                rank[ours] = _extended(periods[ours], rank[ours], periods[theirs, k])
        for k in range(rank[ours]):
            found[k] = min(found[k], bond)
        if rank[ours] == 3:
            break
    return found


@njit(cache=True, nogil=True)
def _extended(basis: np.ndarray, rank: int, v: np.ndarray) -> int:
    """Add the vector to the basis if it is independent of it, and return the new rank."""
    size, volume = 0, 0
    for x in range(3):
        y, z = (x + 1) % 3, (x + 2) % 3
        cross = basis[0, y] * v[z] - basis[0, z] * v[y]
        size += abs(cross if rank else v[x])
        volume += cross * basis[1, x]
    if rank == 3 or (volume if rank == 2 else size) == 0:
        return rank
    for x in range(3):
        basis[rank, x] = v[x]
    return rank + 1
