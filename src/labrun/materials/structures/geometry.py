"""A crystal's geometric features. None depends on the cell, its orientation or the sites' order."""

import numpy as np

from labrun.materials.structures import network, sites
from labrun.materials.structures.crystal import Crystal
from labrun.materials.structures.neighbours import (
    Pairs,
    atomic,
    compact,
    fading,
    find_pairs,
    integer_grid,
    radii,
)

_SHELLS = np.arange(1, 6.1, 0.5)  # Å
_SPACINGS = np.array([3, 4, 6, 9, 14, 20])  # Å
_STATISTICS = ("minimum", "maximum", "mean", "std", "cation mean", "anion mean")

LABELS = (
    "density",
    "volume per atom",
    "packing fraction",
    "volume over the elements' volume",
    "valence electron density",
    "polarizability density",
    "site disorder",
    *(f"{statistic} {name}" for statistic in _STATISTICS for name in sites.LABELS),
    *network.LABELS,
    *(f"neighbours near {shell:g} Å" for shell in _SHELLS),
    *(f"diffraction near {spacing} Å" for spacing in _SPACINGS),
)
FINGERPRINT_SIZE = 3 * len(_SHELLS)

_GRAMS_PER_CM3 = 1.66054  # of one atomic mass unit in 1 Å³
_SHORTEST_SPACING = 2.2  # Å
_WAVES_AT_ONCE = 2_000


def describe(crystal: Crystal) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of `LABELS`, and a fingerprint that tells polymorphs apart."""
    crystal = compact(crystal)
    pairs = find_pairs(crystal)
    radial = _radial_distributions(crystal, pairs)
    features = [
        _bulk(crystal),
        *_statistics(crystal, sites.describe_sites(crystal, pairs)),
        network.describe_network(crystal, pairs),
        radial[0],
        _diffraction(crystal),
    ]
    # Rounding turns the noise in what should be 0, which scaling would magnify, into 0.
    return np.concatenate(features).round(10), radial.ravel()


def _bulk(crystal: Crystal) -> np.ndarray:
    def mean(name: str) -> float:
        return crystal.shares @ atomic(name)[crystal.numbers]

    volume = crystal.volume_per_atom
    bulk = [
        _GRAMS_PER_CM3 * mean("AtomicWeight") / volume,
        volume,
        4 / 3 * np.pi * crystal.shares @ radii(crystal) ** 3 / volume,
        volume / mean("GSvolume_pa"),
        mean("NValence") / volume,
        mean("Polarizability") / volume,
        -crystal.shares @ np.log(crystal.occupancies),
    ]
    return np.array(bulk)


def _statistics(crystal: Crystal, values: np.ndarray) -> list[np.ndarray]:
    shares, pull = crystal.shares, atomic("Electronegativity")[crystal.numbers]
    mean = shares @ values
    sides = (shares * np.exp(sign * 3 * pull) for sign in (-1, 1))
    return [
        values.min(axis=0),
        values.max(axis=0),
        mean,
        np.sqrt(shares @ (values - mean) ** 2),
        *(weights @ values / weights.sum() for weights in sides),
    ]


def _radial_distributions(crystal: Crystal, pairs: Pairs) -> np.ndarray:
    """Count each atom's neighbours by shell: all, those of its element, and by atomic number."""
    i, j, numbers = pairs.centre, pairs.other, crystal.numbers
    weight = crystal.shares[i] * crystal.occupancies[j] * fading(pairs.distance)
    relative = numbers / (crystal.shares @ numbers)
    kinds = weight, weight * (numbers[i] == numbers[j]), weight * relative[i] * relative[j]
    return np.array(kinds) @ np.exp(-(((pairs.distance[:, None] - _SHELLS) / 0.3) ** 2))


def _diffraction(crystal: Crystal) -> np.ndarray:
    """Return a blurred powder pattern, which shows layers and voids beyond the neighbours' reach.

    The extra reflections of a supercell are extinct, so this needs no primitive cell.
    """
    reach = np.linalg.norm(crystal.lattice, axis=1) / _SHORTEST_SPACING
    planes = integer_grid(reach.astype(int))
    planes = planes[: len(planes) // 2]  # the others are their opposites
    spacing = 1 / np.linalg.norm(planes @ np.linalg.inv(crystal.lattice).T, axis=1)
    planes, spacing = planes[spacing > _SHORTEST_SPACING], spacing[spacing > _SHORTEST_SPACING]
    intensity = np.empty(len(planes))
    for start in range(0, len(planes), _WAVES_AT_ONCE):
        part = slice(start, start + _WAVES_AT_ONCE)
        waves = np.exp(2j * np.pi * planes[part] @ crystal.positions.T)
        intensity[part] = np.abs(waves @ crystal.shares) ** 2
    intensity *= 1 - (_SHORTEST_SPACING / spacing) ** 6
    return intensity @ np.exp(-((np.log(spacing[:, None] / _SPACINGS) / 0.25) ** 2))
