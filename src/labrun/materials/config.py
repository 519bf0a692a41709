"""The `features` config group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from labrun.errors import ConfigError

if TYPE_CHECKING:
    from labrun.materials.featurizer import FormulaFeaturizer


@dataclass(frozen=True)
class Features:
    blocks: list[Literal["magpie", "fractions", "chemistry", "structure"]]
    matminer: list[str]
    oxidation_states: Literal["course", "pymatgen"]

    def __post_init__(self) -> None:
        if not self.blocks and not self.matminer:
            raise ConfigError("There are no features. Try features.blocks=[magpie].")

    def build(self, nominal: bool, final_y_is_yttrium: bool) -> FormulaFeaturizer:
        from labrun.materials.featurizer import FormulaFeaturizer

        blocks, plugins = (tuple(dict.fromkeys(names)) for names in (self.blocks, self.matminer))
        return FormulaFeaturizer(
            blocks, plugins, self.oxidation_states, nominal, final_y_is_yttrium
        )
