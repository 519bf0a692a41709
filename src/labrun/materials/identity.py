"""Which formulas are one material, and which are made of the same elements."""

from hashlib import blake2b

import numpy as np

from labrun.materials import elements, magpie
from labrun.materials.formulas import Compositions

_SIGNIFICANT_DIGITS = 3


def describe(compositions: Compositions) -> dict[str, np.ndarray]:
    """Return each formula's `material` and `element_set` numbers, and whether it is `complete`.

    Fractions that agree to three digits are one material, so Fe0.333Co0.667 is FeCo2. A complete
    formula has data for every one of the Magpie features.
    """
    count = len(compositions.amounts)
    material, element_set = np.zeros((2, count), np.int64)
    complete = np.zeros(count, bool)
    known = np.isfinite(magpie.property_table().sum(axis=1))
    for positions, numbers, amounts in compositions.by_element_count(count):
        order = numbers.argsort(axis=1)
        numbers, amounts = (
            np.take_along_axis(array, order, axis=1) for array in (numbers, amounts)
        )
        fractions = amounts / amounts.sum(axis=1, keepdims=True)
        # The nudge puts exact halves and tenths on one side, however they were rounded.
        nudged = fractions * (1 + 1e-9)
        exponent = np.floor(np.log10(nudged))
        digits = np.round(nudged * 10 ** (_SIGNIFICANT_DIGITS - 1 - exponent))
        keys = np.hstack(
            [numbers, (digits * 10.0 ** (exponent + 1 - _SIGNIFICANT_DIGITS)).astype(np.float32)]
        )
        material[positions], element_set[positions] = hashes(keys), hashes(numbers.astype("<i8"))
        ionic = np.isfinite(elements.electronegativity()[numbers]) | (numbers.shape[1] == 1)
        complete[positions] = (known[numbers] & ionic).all(axis=1)
    return {"material": material, "element_set": element_set, "complete": complete}


def hashes(rows: np.ndarray) -> np.ndarray:
    """The numbers are the same in every run, since stored campaigns hold them."""
    return np.frombuffer(
        b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in rows), "<i8"
    )
