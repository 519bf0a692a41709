"""Which structures are one crystal."""

import numpy as np

from labrun.materials.identity import hashes

# Well above what rounding a file's coordinates does, and about what a strain of 0.05% does.
_TOLERANCE = 0.005


def crystal_numbers(compositions: np.ndarray, fingerprints: np.ndarray) -> np.ndarray:
    """Return a number for each row: that of the first row with its composition and geometry."""
    keys = np.column_stack([compositions, (fingerprints * 1000).round().astype("<i8")])
    numbers = hashes(keys).copy()
    firsts: dict[int, list[int]] = {}
    for row, composition in enumerate(compositions.tolist()):
        earlier = firsts.setdefault(composition, [])
        difference = np.abs(fingerprints[earlier] - fingerprints[row]).max(axis=1)
        if (same := difference <= _TOLERANCE * fingerprints[row].max()).any():
            numbers[row] = numbers[earlier[same.argmax()]]
        else:
            earlier.append(row)
    return numbers
