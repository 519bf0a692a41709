"""Ward's 145 composition features, for many formulas with the same number of elements at once.

Sums run in each formula's own element order with its raw amounts as weights, as matminer's do.
A forest splits on the last bit of a feature, so the rounding has to be the same too.
"""

import functools
import itertools

import numpy as np

from labrun.materials import elements

NORMS = (2, 3, 5, 7, 10)
PROPERTIES = (
    "Number", "MendeleevNumber", "AtomicWeight", "MeltingT", "Column", "Row", "CovalentRadius",
    "Electronegativity", "NsValence", "NpValence", "NdValence", "NfValence", "NValence",
    "NsUnfilled", "NpUnfilled", "NdUnfilled", "NfUnfilled", "NUnfilled", "GSvolume_pa",
    "GSbandgap", "GSmagmom", "SpaceGroupNumber",
)  # fmt: skip
STATISTICS = ("minimum", "maximum", "range", "mean", "avg_dev", "mode")
ORBITALS = "spdf"

LABELS = (
    *(f"{p}-norm" for p in (0, *NORMS)),
    *(f"MagpieData {statistic} {name}" for name in PROPERTIES for statistic in STATISTICS),
    *(f"avg {orbital} valence electrons" for orbital in ORBITALS),
    "compound possible",
    "max ionic char",
    "avg ionic char",
)

_NEUTRAL = 1e-8


def features(
    numbers: np.ndarray, amounts: np.ndarray, states: elements.OxidationStates
) -> np.ndarray:
    """Return a row of `LABELS` for each row of atomic numbers and amounts."""
    fractions = amounts / functools.reduce(np.add, amounts.T)[:, None]
    statistics = _property_statistics(numbers, amounts)
    valence = [PROPERTIES.index(f"N{orbital}Valence") for orbital in ORBITALS]
    return np.column_stack(
        [
            np.full(len(numbers), numbers.shape[1]),
            *((fractions**p).sum(axis=1) ** (1 / p) for p in NORMS),
            statistics.reshape(len(numbers), -1),
            statistics[:, valence, STATISTICS.index("mean")],
            _can_be_neutral(elements.oxidation_states(states)[numbers], amounts),
            *_ionic_character(elements.electronegativity()[numbers], fractions),
        ]
    )


@functools.cache
def property_table() -> np.ndarray:
    return np.column_stack([elements.magpie_property(name) for name in PROPERTIES])


def _property_statistics(numbers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    values = property_table()[numbers.T]  # element, formula, property
    weights = amounts.T[:, :, None]
    total = _sum_elements(weights)
    lowest, highest = values.min(axis=0), values.max(axis=0)
    mean = _sum_elements(values * weights) / total
    deviation = _sum_elements(np.abs(values - mean) * weights) / total
    most_common = np.isclose(weights, weights.max(axis=0))
    mode = np.where(most_common, values, np.inf).min(axis=0)
    return np.stack([lowest, highest, highest - lowest, mean, deviation, mode], axis=-1)


def _sum_elements(terms: np.ndarray) -> np.ndarray:
    """Sum the first axis as NumPy sums a vector: in turn, but pairwise from eight terms on."""
    if len(terms) < 8:
        return functools.reduce(np.add, terms)
    return np.ascontiguousarray(np.moveaxis(terms, 0, -1)).sum(axis=-1)


def _ionic_character(electronegativity: np.ndarray, fractions: np.ndarray) -> list[np.ndarray]:
    highest, average = np.zeros((2, len(fractions)))
    for a, b in itertools.combinations(range(fractions.shape[1]), 2):
        character = 1 - np.exp(-0.25 * (electronegativity[:, a] - electronegativity[:, b]) ** 2)
        highest = np.maximum(highest, character)
        average += fractions[:, a] * fractions[:, b] * character
    return [highest, average]


def _can_be_neutral(states: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Tell whether one oxidation state for each element can sum to no charge.

    The combinations grow exponentially with the elements, so those of two halves are listed
    apart and matched by sorting.
    """
    if amounts.shape[1] == 1:
        return np.ones(len(amounts), dtype=bool)
    by_choice = np.isnan(states).sum(axis=2).argsort(axis=1)  # so that the halves come out even
    charges = np.take_along_axis(states * amounts[:, :, None], by_choice[:, :, None], axis=1)
    rows_a, sums_a = _all_sums(charges[:, 0::2])
    rows_b, sums_b = _all_sums(-charges[:, 1::2])
    rows, sums = np.concatenate([rows_a, rows_b]), np.concatenate([sums_a, sums_b])
    order = np.lexsort((sums, rows))
    rows, sums, from_b = rows[order], sums[order], order >= len(rows_a)
    matches = (np.diff(rows) == 0) & np.diff(from_b) & (np.diff(sums) <= _NEUTRAL)
    return np.bincount(rows[1:][matches], minlength=len(amounts)) > 0


def _all_sums(charges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """List each sum of one charge an element, beside the formula that it belongs to."""
    rows, sums = np.arange(len(charges)), np.zeros(len(charges))
    for element in range(charges.shape[1]):
        extended = sums[:, None] + charges[rows, element]
        kept, choice = np.nonzero(~np.isnan(extended))
        rows, sums = rows[kept], extended[kept, choice]
    return rows, sums
