"""Formulas to features, as a scikit-learn transformer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from labrun.errors import DataError
from labrun.materials import chemistry, magpie
from labrun.materials.elements import ATOMIC_NUMBERS, OxidationStates
from labrun.materials.formulas import Compositions, Reading

DERIVED_LABELS = (*magpie.LABELS, *chemistry.LABELS)

# Keeps the temporary arrays in the processor's cache.
_ROWS_AT_ONCE = 512


class FormulaFeaturizer(TransformerMixin, BaseEstimator):
    """Turns a list or single column of formulas into features, by default matminer's 145.

    Missing element data gives NaN; nothing is imputed. A formula that cannot be read raises a
    ValueError with the reason, or gives a row of NaN with `on_error="nan"`.
    """

    def __init__(
        self,
        blocks: tuple[str, ...] = ("magpie",),
        matminer: tuple[str, ...] = (),
        oxidation_states: OxidationStates = "course",
        nominal: bool = False,
        final_y_is_yttrium: bool = False,
        on_error: Literal["raise", "nan"] = "raise",
    ) -> None:
        self.blocks = blocks
        self.matminer = matminer
        self.oxidation_states = oxidation_states
        self.nominal = nominal
        self.final_y_is_yttrium = final_y_is_yttrium
        self.on_error = on_error

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing: a formula's features depend on no other row."""
        return self

    def transform(self, X: Any) -> np.ndarray:
        formulas = np.asarray(X, dtype=object)
        if formulas.ndim > 2 or (formulas.ndim == 2 and formulas.shape[1] != 1):
            raise DataError(f"Expected one column of formulas, not the shape {formulas.shape}.")
        compositions = self.read(formulas.ravel())
        if compositions.problems and self.on_error == "raise":
            position, reason = next(iter(compositions.problems.items()))
            raise DataError(f"Cannot read the formula {formulas.flat[position]!r}: {reason}.")
        return self.featurize(compositions)

    def read(self, formulas: Any) -> Compositions:
        return Compositions.read(formulas, Reading(self.nominal, self.final_y_is_yttrium))

    def featurize(self, compositions: Compositions) -> np.ndarray:
        table = np.full((len(compositions.amounts), len(self.get_feature_names_out())), np.nan)
        blocks = self._blocks()
        groups = compositions.by_element_count(_ROWS_AT_ONCE) if blocks else ()
        for positions, numbers, amounts in groups:
            table[positions] = np.hstack([compute(numbers, amounts) for _, compute in blocks])
        return table

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([label for labels, _ in self._blocks() for label in labels], dtype=object)

    def structural(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the blocks and matminer's featurizers that need a structure, and are skipped."""
        blocks = tuple(name for name in self.blocks if name == "structure")
        if not self.matminer:
            return blocks, ()
        from labrun.materials import plugins

        return blocks, tuple(filter(plugins.needs_structure, self.matminer))

    def _blocks(self) -> list[tuple[Sequence[str], Callable[..., np.ndarray]]]:
        own = {
            "magpie": (magpie.LABELS, partial(magpie.features, states=self.oxidation_states)),
            "chemistry": (chemistry.LABELS, chemistry.features),
            "fractions": ([f"{symbol} fraction" for symbol in ATOMIC_NUMBERS], _fractions),
        }
        blocks: list[Any] = [own[name] for name in self.blocks if name != "structure"]
        if self.matminer:
            from labrun.materials import plugins

            blocks += [
                (plugins.labels(name), partial(plugins.features, name))
                for name in self.matminer
                if not plugins.needs_structure(name)
            ]
        return blocks

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def _fractions(numbers: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    table = np.zeros((len(numbers), len(ATOMIC_NUMBERS)))
    np.put_along_axis(table, numbers - 1, amounts / amounts.sum(axis=1, keepdims=True), axis=1)
    return table
