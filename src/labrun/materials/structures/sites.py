"""Describing the surroundings of each atom."""

import numpy as np
from numba import njit

from labrun.materials.structures.crystal import Crystal
from labrun.materials.structures.neighbours import CUTOFF, Pairs, atomic, fading, radii

_DEGREES = (1, 2, 3, 4, 6)

LABELS = (
    "nearest distance", "nearest distance over radii", "coordination", "bond length",
    "bond length spread", "bond length over radii", "bond electronegativity difference",
    "bond radius ratio", "bond reduced mass", "neighbour electronegativity excess",
    "neighbour valence electrons", "neighbour unfilled orbitals", "bond order sum",
    "bond stiffness", "spring frequency", "electrostatic energy", "dispersion energy",
    "local density", "local asymmetry", *(f"angular order {degree}" for degree in _DEGREES),
)  # fmt: skip

_SOFTNESS = 0.37  # Å, as in the bond valence model
_LEAST_BOND = 1e-3


def describe_sites(crystal: Crystal, pairs: Pairs) -> np.ndarray:
    """Return a row of `LABELS` for each atom. Every value changes smoothly with the positions."""
    count, radius = len(crystal.numbers), radii(crystal)
    mass, pull, polarizability, valence, unfilled = (
        atomic(name)[crystal.numbers]
        for name in ("AtomicWeight", "Electronegativity", "Polarizability", "NValence", "NUnfilled")
    )

    def total(among: Pairs, terms: np.ndarray) -> np.ndarray:
        return np.bincount(among.centre, terms, count)

    def least(values: np.ndarray, limit: np.ndarray) -> np.ndarray:
        np.minimum.at(limit, pairs.centre, values)
        return limit

    i, j, d = pairs.centre, pairs.other, pairs.distance
    present = crystal.occupancies[j] * fading(d)
    nearest = least(d, np.full(count, CUTOFF))
    charge = crystal.shares @ pull - pull
    crowding = present * np.exp(-((d / 4) ** 2))
    lean = np.column_stack([total(pairs, crowding * axis / d) for axis in pairs.vector.T])
    far = [
        charge * total(pairs, present * charge[j] * np.exp(-d / 3) / d),
        total(pairs, present * np.sqrt(polarizability[i] * polarizability[j]) / (d**6 + 3.0**6)),
        total(pairs, crowding),
        np.linalg.norm(lean, axis=1) / (total(pairs, crowding) + 1e-9),
    ]
    closest = least(d / (radius[i] + radius[j]), CUTOFF / (radius + radius.max()))

    # Hoppe's weights: 1 for the nearest neighbour, and almost 0 for one 40% further away.
    weight = np.exp(1 - (d / nearest[i]) ** 6) - _LEAST_BOND
    bonds, weight = pairs.where(weight > 0), (weight * present)[weight > 0]
    i, j, d = bonds.centre, bonds.other, bonds.distance
    coordination = total(bonds, weight)
    share = weight / (coordination[i] + 1e-12)
    length, reach = total(bonds, share * d), radius[i] + radius[j]
    reduced_mass = mass[i] * mass[j] / (mass[i] + mass[j])
    stiffness = weight / d**4  # Harrison's scaling of a bond's force constant
    means = (
        d / reach,
        np.abs(pull[i] - pull[j]),
        radius[i] / radius[j],
        reduced_mass,
        pull[j] - pull[i],
        valence[j],
        unfilled[j],
    )
    return np.column_stack(
        [
            nearest,
            closest,
            coordination,
            length,
            np.sqrt(total(bonds, share * (d - length[i]) ** 2)),
            *(total(bonds, share * values) for values in means),
            total(bonds, weight * np.exp((reach - d) / _SOFTNESS / 2)),
            total(bonds, stiffness),
            np.sqrt(total(bonds, stiffness / reduced_mass)),
            *far,
            _angular_order(i, bonds.vector / d[:, None], share, count)[:, _DEGREES],
        ]
    )


@njit(cache=True, nogil=True)
def _angular_order(
    centre: np.ndarray, direction: np.ndarray, share: np.ndarray, count: int
) -> np.ndarray:
    """Return the squares of Steinhardt's q0 to q6, as Legendre sums over the bond angles."""
    order = np.zeros((count, 7))
    for a in range(len(centre)):
        for b in range(a, len(centre)):
            if centre[b] != centre[a]:
                break
            cosine = 0.0
            for axis in range(3):
                cosine += direction[a, axis] * direction[b, axis]
            weight = share[a] * share[b] * (1 if a == b else 2)
            before, value = 0.0, 1.0
            for n in range(7):
                order[centre[a], n] += weight * value
                before, value = value, ((2 * n + 1) * cosine * value - n * before) / (n + 1)
    return order
