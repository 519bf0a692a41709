"""Features that a chemist would reach for: charge balance, sub-lattices and electron counts.

None depends on how the formula is scaled or in which order it is written.
"""

import functools

import numpy as np

from labrun.materials import elements

_PROPERTIES = (
    "Number", "MendeleevNumber", "Column", "Row", "CovalentRadius", "Electronegativity", "NValence",
    "NUnfilled", "NdValence", "MeltingT", "FirstIonizationEnergy", "Polarizability",
)  # fmt: skip
_FAMILIES = (
    "alkali", "alkaline", "transition_metal", "lanthanoid", "actinoid", "post_transition_metal",
    "metalloid", "chalcogen", "halogen",
)  # fmt: skip
_ROLES = ("anion", "least electronegative", "commonest", "commonest cation", "rarest")
_ANION_CHARGES = {
    "H": -1, "C": -4, "N": -3, "O": -2, "F": -1, "P": -3, "S": -2, "Cl": -1, "As": -3, "Se": -2,
    "Br": -1, "Sb": -3, "Te": -2, "I": -1,
}  # fmt: skip
_MOST_UNITS = 12

LABELS = (
    *(
        f"{statistic} {name}"
        for statistic in ("std", "cation mean", "cation std")
        for name in _PROPERTIES
    ),
    *(f"{family.replace('_', ' ')} fraction" for family in _FAMILIES),
    *(f"{role} {what}" for role in _ROLES for what in ("MendeleevNumber", "fraction")),
    "mixing entropy",
    "net charge at lowest states",
    "net charge at highest states",
    "charge imbalance",
    "transition metal valence",
    "transition metal d electrons",
    "valence electrons per anion",
    "atoms in smallest unit",
    "odd electron count",
)


def features(numbers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """Return a row of `LABELS` for each row of atomic numbers and amounts."""
    # With the most electronegative element last, ties break the same way in any spelling.
    order = _tables()["rank"][numbers].argsort(axis=1)
    numbers, amounts = (np.take_along_axis(array, order, axis=1) for array in (numbers, amounts))
    fractions = (amounts / amounts.sum(axis=1, keepdims=True)).round(12)
    table = {name: column[numbers] for name, column in _tables().items()}

    is_anion = (table["anion charge"] < 0) & (table["X"] >= table["X"][:, -1:] - 0.6)
    is_anion[:, 0] = False
    is_anion[:, 1:] |= (
        (table["anion charge"] == -1)[:, 1:]
        & (table["X"][:, 1:] > 2.5)
        & (table["X"][:, 1:] > table["X"][:, :1] + 0.6)
    )
    cations = np.where(is_anion, 0, fractions)
    _, spread = _mean_and_std(table["properties"], fractions)
    roles = [
        np.full(len(numbers), numbers.shape[1] - 1),
        np.zeros(len(numbers), int),
        fractions.argmax(axis=1),
        cations.argmax(axis=1),
        fractions.argmin(axis=1),
    ]
    rows, mendeleev = np.arange(len(numbers)), table["properties"][..., 1]
    return np.column_stack(
        [
            spread,
            *_mean_and_std(table["properties"], cations),
            np.einsum("ne,nef->nf", fractions, table["families"]),
            *(values[rows, role] for role in roles for values in (mendeleev, fractions)),
            -(fractions * np.log(fractions.clip(1e-12))).sum(axis=1),
            *_charges(table, fractions, is_anion),
            *_smallest_unit(numbers, fractions),
        ]
    ).round(9)


def _mean_and_std(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    weights = weights / weights.sum(axis=1, keepdims=True).clip(1e-12)
    mean = np.einsum("ne,nep->np", weights, values)
    return mean, np.sqrt(np.einsum("ne,nep->np", weights, (values - mean[:, None]) ** 2))


def _charges(
    table: dict[str, np.ndarray], fractions: np.ndarray, is_anion: np.ndarray
) -> list[np.ndarray]:
    lowest, highest = (
        fractions * np.where(is_anion, table["anion charge"], table[state])
        for state in ("lowest", "highest")
    )
    low, high = lowest.sum(axis=1), highest.sum(axis=1)
    # The valence that the d-block cations need for neutrality: a cuprate's doping, for one.
    metals = np.where(table["variable"] > 0, fractions, 0)
    metal_share, anion_share = metals.sum(axis=1), (fractions * is_anion).sum(axis=1)
    fixed = np.where(
        metals > 0, 0, fractions * np.where(is_anion, table["anion charge"], table["usual"])
    )
    applies = (metal_share > 0) & (anion_share > 0)
    valence = -fixed.sum(axis=1) / metal_share.clip(1e-12)
    group = (metals * table["properties"][..., 2]).sum(axis=1) / metal_share.clip(1e-12)
    electrons = (fractions * table["outer electrons"]).sum(axis=1)
    return [
        low,
        high,
        np.maximum(low, 0) + np.minimum(high, 0),
        np.where(applies, valence.clip(-1, 8), -2),
        np.where(applies, (group - valence).clip(-1, 12), -2),
        np.where(anion_share > 0, (electrons / anion_share.clip(1e-12)).clip(0, 40), 0),
    ]


def _smallest_unit(numbers: np.ndarray, fractions: np.ndarray) -> list[np.ndarray]:
    """Return the atoms and the electrons' parity in the smallest whole-numbered formula."""
    ratios = fractions / fractions.min(axis=1, keepdims=True).clip(1e-12)
    atoms, parity = np.full(len(numbers), 100.0), np.full(len(numbers), 0.5)
    for multiple in range(_MOST_UNITS, 0, -1):
        counts = (ratios * multiple).round()
        whole = (np.abs(ratios * multiple - counts) < 1e-4).all(axis=1) & (counts.sum(axis=1) < 100)
        atoms[whole], parity[whole] = (
            counts[whole].sum(axis=1),
            (counts * numbers)[whole].sum(axis=1) % 2,
        )
    return [atoms, parity]


@functools.cache
def _tables() -> dict[str, np.ndarray]:
    def by_number(values: list) -> np.ndarray:
        return np.array([values[0], *values], float)

    every = elements.ELEMENTS
    positive = [[s for s in element.common_oxidation_states if s > 0] or [0] for element in every]
    electronegativity = np.nan_to_num(elements.electronegativity())
    column = elements.magpie_property("Column")
    return {
        "X": electronegativity,
        "rank": electronegativity.argsort(kind="stable").argsort(),
        "properties": np.column_stack([elements.magpie_property(name) for name in _PROPERTIES]),
        "families": by_number(
            [[getattr(e, f"is_{family}") for family in _FAMILIES] for e in every]
        ),
        "anion charge": by_number([_ANION_CHARGES.get(e.symbol, 0) for e in every]),
        "lowest": by_number([min(states) for states in positive]),
        "highest": by_number([max(states) for states in positive]),
        # Heavy p-block cations keep their s pair, and lanthanoids are trivalent.
        "usual": by_number(
            [
                3 if e.is_lanthanoid else min(s) if e.row == 6 and e.block == "p" else max(s)
                for e, s in zip(every, positive, strict=True)
            ]
        ),
        "variable": by_number([e.block == "d" and 4 <= e.group <= 11 for e in every]),
        "outer electrons": np.where(column > 10, column - 10, column),
    }
