"""The `features` config group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from labrun.materials.featurizer import FormulaFeaturizer


@dataclass(frozen=True)
class Features:
    oxidation_states: Literal["course", "pymatgen"]

    def build(self, final_y_is_yttrium: bool) -> FormulaFeaturizer:
        from labrun.materials.featurizer import FormulaFeaturizer

        return FormulaFeaturizer(self.oxidation_states, final_y_is_yttrium=final_y_is_yttrium)
