"""Many crystals to a table of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labrun.materials.structures import geometry
from labrun.materials.structures.crystal import Crystal, StructureError


@dataclass(frozen=True)
class Featurized:
    """`problems` holds the reason for each position that was refused."""

    table: np.ndarray
    labels: list[str]
    fingerprints: np.ndarray
    problems: dict[int, str]


def featurize(
    crystals: Sequence[Crystal | None], blocks: Sequence[str], matminer: Sequence[str]
) -> Featurized:
    """Compute the geometric block, if it is among the blocks, and matminer's featurizers."""
    table = np.full((len(crystals), len(geometry.LABELS)), np.nan)
    fingerprints, problems = np.zeros((len(crystals), geometry.FINGERPRINT_SIZE)), {}
    for position, crystal in enumerate(crystals):
        try:
            if crystal:
                table[position], fingerprints[position] = geometry.describe(crystal)
        except StructureError as error:
            problems[position] = str(error)
    labels = list(geometry.LABELS) if "structure" in blocks else []
    parts = [table[:, : len(labels)]]
    if matminer:
        from labrun.materials import plugins

        usable = [None if i in problems else each for i, each in enumerate(crystals)]
        for name in matminer:
            labels += plugins.labels(name)
            parts.append(plugins.structure_features(name, [c and c.as_dict() for c in usable]))
    return Featurized(np.hstack(parts), labels, fingerprints, problems)
