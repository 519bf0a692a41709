"""The `split` config group: which rows a model is tested on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun.errors import DataError
from labrun.schema import Fraction

if TYPE_CHECKING:
    import numpy as np

    Fold = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Split(ABC):
    @abstractmethod
    def folds(self, count: int, seed: int) -> list[Fold]:
        """Return the positions of each fold's training and test rows."""


@dataclass(frozen=True)
class Holdout(Split):
    test_size: Fraction

    def folds(self, count: int, seed: int) -> list[Fold]:
        import numpy as np
        from sklearn.model_selection import train_test_split

        if min(count * self.test_size, count * (1 - self.test_size)) < 2:
            raise DataError(f"{count} rows are too few for split.test_size={self.test_size}.")
        train, test = train_test_split(
            np.arange(count), test_size=self.test_size, random_state=seed
        )
        return [(train, test)]
