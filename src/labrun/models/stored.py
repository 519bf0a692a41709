"""A trained table model as it is stored with a run. Stored runs name this module."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from labrun.data.inputs import Inputs, Problems
from labrun.data.roles import formula_column
from labrun.data.tables.columns import find_column, listed
from labrun.errors import DataError, SetupError
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.materials.formulas import Compositions
from labrun.models.domain import Domain
from labrun.models.intervals import Calibration, predict_with_scale

FORMAT_VERSION = 1
_FILE = "model.skops"
_ROWS_AT_ONCE = 10_000
_TRUSTED = {
    "labrun.data.inputs.Inputs",
    "labrun.models.blend.BlendClassifier",
    "labrun.models.blend.BlendRegressor",
    "labrun.models.domain.Domain",
    "labrun.models.intervals.Calibration",
    "labrun.models.kernel.KernelModel",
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

    inputs: Inputs
    featurizer: FormulaFeaturizer | None
    pipeline: Pipeline
    domain: Domain
    calibration: Calibration | None

    loader_module: ClassVar[str] = __name__
    requirements: ClassVar[tuple[str, ...]] = ("matminer", "pymatgen", "scikit-learn", "skops")

    def predict(self, model_input: Any, params: Any = None) -> np.ndarray:
        """Take a table with the training columns or, if the formula is the only one, formulas."""
        table = self._as_table(model_input).reset_index(drop=True)
        answers = self.describe(table)
        if (refused := answers.problem[answers.problem != ""]).any():
            raise DataError(
                f"Cannot predict for {table.loc[refused.index[0]].tolist()}: {refused.iloc[0]}."
            )
        return answers.predicted.infer_objects().to_numpy()

    def describe(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return each row's prediction with its 90% interval or class probabilities.

        `outside_domain` says how a row is unlike all training rows, and `problem` why it has no
        prediction.
        """
        values, problems = self.inputs.read(self._columns(table))
        starts = range(0, max(len(values), 1), _ROWS_AT_ONCE)
        return pd.concat(
            [self._describe(values.iloc[i : i + _ROWS_AT_ONCE], problems) for i in starts]
        )

    def get_raw_model(self) -> "TablePredictor":
        return self

    def save(self, folder: Path) -> None:
        _skops().dump({"format_version": FORMAT_VERSION, **vars(self)}, folder / _FILE)

    def _describe(self, values: pd.DataFrame, problems: Problems) -> pd.DataFrame:
        reasons = pd.Series(
            [problems.get(row, (None, ""))[1] for row in values.index], values.index, object
        )
        compositions, features = Compositions([], {}), values
        if (formula := self.inputs.formula) and self.featurizer:
            compositions = self.featurizer.read(values[formula])
            reasons.iloc[list(compositions.problems)] = list(compositions.problems.values())
            features = with_features(
                values, formula, self.featurizer, self.featurizer.featurize(compositions)
            )
        answers = pd.DataFrame({"predicted": np.nan}, features.index[reasons == ""])
        if len(answers):
            answers = pd.DataFrame(self._answers(features[reasons == ""]), answers.index)
        outside = self.domain.excursions(values, compositions)
        return (
            answers.astype({"predicted": object})
            .reindex(values.index)
            .assign(outside_domain=outside, problem=reasons)
        )

    def _answers(self, features: pd.DataFrame) -> dict[str, np.ndarray]:
        if is_classifier(self.pipeline):
            answers = {"predicted": self.pipeline.predict(features)}
            if hasattr(self.pipeline, "predict_proba"):
                chances = zip(
                    self.pipeline.classes_, self.pipeline.predict_proba(features).T, strict=True
                )
                answers |= {f"p({name})": chance for name, chance in chances}
            return answers
        predicted, scale = predict_with_scale(self.pipeline, features)
        margin = self.calibration.half_width(scale) if self.calibration else np.nan
        return {
            "predicted": predicted,
            "lower_90": predicted - margin,
            "upper_90": predicted + margin,
        }

    def _as_table(self, model_input: Any) -> pd.DataFrame:
        table = pd.DataFrame([model_input] if isinstance(model_input, str) else model_input)
        unnamed = isinstance(table.columns, pd.RangeIndex) and table.shape[1] == len(
            self.inputs.columns
        )
        return (
            table.set_axis(self.inputs.columns, axis="columns")
            if unnamed
            else table.rename(columns=str)
        )

    def _columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """Give the model's columns their training names. The formulas may go by another."""
        found = {}
        for name in self.inputs.columns:
            try:
                found[name] = table[find_column(table, name, "the model's input")]
            except DataError:
                if name != self.inputs.formula or not (other := formula_column(table, None)):
                    raise DataError(
                        f"The model needs a column {name!r}, and found {listed(list(table))}."
                    ) from None
                found[name] = table[other]
        return pd.DataFrame(found)


def with_features(
    inputs: pd.DataFrame, formula: str, featurizer: FormulaFeaturizer, features: np.ndarray
) -> pd.DataFrame:
    """Put the formula's features in place of the formula, ahead of the other columns."""
    named = pd.DataFrame(features, inputs.index, featurizer.get_feature_names_out())
    others = inputs.drop(columns=formula).rename(
        columns=lambda name: f"{name} (column)" if name in named else name
    )
    return pd.concat([named, others], axis="columns", copy=False)


def _load_pyfunc(folder: str) -> TablePredictor:
    """Read a model back, for `mlflow.pyfunc.load_model`. No pickle is executed."""
    skops, file = _skops(), Path(folder, _FILE)
    trusted = _TRUSTED | set(os.environ.get("LABRUN_TRUST", "").split(","))
    if strangers := sorted(set(skops.get_untrusted_types(file=file)) - trusted):
        raise SetupError(
            "The stored model holds classes that are not labrun's. If you trust them, set "
            f"LABRUN_TRUST={','.join(strangers)}"
        )
    parts = skops.load(file, trusted=list(trusted))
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
