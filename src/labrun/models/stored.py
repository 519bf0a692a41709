"""A trained table model as it is stored with a run. Stored runs name this module."""

import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.errors import DataError, SetupError
from labrun.materials.featurizer import FormulaFeaturizer

FORMAT_VERSION = 1
_FILE = "model.skops"
_TRUSTED = {
    "labrun.materials.featurizer.FormulaFeaturizer",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
}


@dataclass(frozen=True)
class TablePredictor:
    """Predicts from the columns that the model was trained on, formulas included."""

    columns: list[str]
    formula: str | None
    featurizer: FormulaFeaturizer | None
    pipeline: Pipeline

    loader_module: ClassVar[str] = __name__
    requirements: ClassVar[tuple[str, ...]] = ("matminer", "pymatgen", "scikit-learn", "skops")

    def predict(self, model_input: Any, params: Any = None) -> np.ndarray:
        """Take a table with the training columns or, if the formula is the only one, formulas."""
        table = self._as_table(model_input)
        if self.formula and self.featurizer:
            table = with_features(
                table, self.formula, self.featurizer, self.featurizer.transform(table[self.formula])
            )
        return self.pipeline.predict(table)

    def save(self, folder: Path) -> None:
        _skops().dump({"format_version": FORMAT_VERSION, **vars(self)}, folder / _FILE)

    def _as_table(self, model_input: Any) -> pd.DataFrame:
        table = pd.DataFrame([model_input] if isinstance(model_input, str) else model_input)
        if set(self.columns) <= set(table.columns):
            return table[self.columns]
        if self.columns == [self.formula] and "formula" in table.columns:
            table = table[["formula"]]
        unnamed = len(self.columns) == 1 or isinstance(table.columns, pd.RangeIndex)
        if unnamed and table.shape[1] == len(self.columns):
            return table.set_axis(self.columns, axis="columns")
        raise DataError(f"The model needs the columns {', '.join(self.columns)}.")


def with_features(
    inputs: pd.DataFrame, formula: str, featurizer: FormulaFeaturizer, features: np.ndarray
) -> pd.DataFrame:
    """Put the formula's features in place of the formula, ahead of the other columns."""
    named = pd.DataFrame(features, inputs.index, featurizer.get_feature_names_out())
    return pd.concat([named, inputs.drop(columns=formula)], axis="columns", copy=False)


def _load_pyfunc(folder: str) -> TablePredictor:
    """Read a model back, for `mlflow.pyfunc.load_model`. No pickle is executed."""
    skops, file = _skops(), Path(folder, _FILE)
    if strangers := set(skops.get_untrusted_types(file=file)) - _TRUSTED:
        raise SetupError(f"The stored model holds untrusted types: {', '.join(sorted(strangers))}.")
    parts = skops.load(file, trusted=list(_TRUSTED))
    if parts.pop("format_version") > FORMAT_VERSION:
        raise SetupError("This model was stored by a newer labrun. Upgrade to load it.")
    return TablePredictor(**parts)


def _skops() -> ModuleType:
    # To list the estimators, skops imports all of scikit-learn, and this part imports PyTorch.
    adapter = "sklearn.externals.array_api_compat.torch"
    blocked = sys.modules.setdefault(adapter, None) is None  # type: ignore[arg-type]
    try:
        import skops.io
    finally:
        if blocked:
            del sys.modules[adapter]
    return skops.io
