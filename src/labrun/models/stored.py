"""A trained table model as it is stored with a run. Stored runs name this module."""

import os
import sys
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from labrun.errors import SetupError
from labrun.models.predictor import TablePredictor

FORMAT_VERSION = 1
_FILE = "model.skops"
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


class StoredPredictor(TablePredictor):
    loader_module: ClassVar[str] = __name__
    requirements: ClassVar[tuple[str, ...]] = ("matminer", "pymatgen", "scikit-learn", "skops")

    def get_raw_model(self) -> TablePredictor:
        return self

    def save(self, folder: Path) -> None:
        _skops().dump({"format_version": FORMAT_VERSION, **vars(self)}, folder / _FILE)


def _load_pyfunc(folder: str) -> StoredPredictor:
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
    return StoredPredictor(**parts)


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
