"""A scale halfway between values and their ranks. Stored models name this class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import rankdata

_MOST_KNOTS = 65


@dataclass(frozen=True)
class Warp:
    """Maps each column to its standardised value plus its standardised rank.

    That spreads crowded values, such as traces of an element, and draws outliers in. Ranks are
    interpolated between `knots`, which are quantiles. Both arrays have a row for each column.
    """

    knots: np.ndarray
    ranks: np.ndarray
    slopes: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray) -> Self:
        places = np.linspace(0, len(table) - 1, min(len(table), _MOST_KNOTS)).round().astype(int)
        knots = np.sort(table.T)[:, places]
        ranks = rankdata(knots, axis=1)
        return cls(knots, ranks * _per_spread(ranks.T)[:, None], _per_spread(table))

    def apply(self, table: np.ndarray) -> np.ndarray:
        warped = (table - self.knots[:, 0]) * self.slopes
        for column, (knots, ranks) in enumerate(zip(self.knots, self.ranks, strict=True)):
            warped[:, column] += np.interp(table[:, column], knots, ranks)
        return warped

    def undo(self, warped: np.ndarray) -> np.ndarray:
        """Return the values of a single column, held within the range that it was fitted to."""
        return np.interp(warped, self.apply(self.knots.T)[:, 0], self.knots[0])


def _per_spread(table: np.ndarray) -> np.ndarray:
    spread = table.std(axis=0)
    return np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 0)
