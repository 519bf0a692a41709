"""A trained table model as it is stored with a run. Stored runs name this module."""

from pathlib import Path
from typing import ClassVar

from labrun.errors import SetupError
from labrun.models import archive, domain
from labrun.models.predictor import TablePredictor

FORMAT_VERSION = 2
_FILE, _FILE_OF_FORMAT_1 = "model.zip", "model.skops"
_TRUSTED = {
    "labrun.data.alloy.ElementAmount",
    "labrun.data.formula.Formula",
    "labrun.data.inputs.Inputs",
    "labrun.data.representations.Category",
    "labrun.data.representations.Number",
    "labrun.data.structure.Structure",
    "labrun.data.tables.numbers.NumberFormat",
    "labrun.materials.featurizer.FormulaFeaturizer",
    "labrun.models.domain.Domain",
    "labrun.models.target.TargetModel",
}


class StoredPredictor(TablePredictor):
    loader_module: ClassVar[str] = __name__
    requirements: ClassVar[tuple[str, ...]] = (
        "matminer",
        "numba",
        "pint",
        "pymatgen",
        "scikit-learn",
    )

    def get_raw_model(self) -> TablePredictor:
        return self

    def save(self, folder: Path) -> None:
        archive.dump({"format_version": FORMAT_VERSION, **vars(self)}, folder / _FILE)


def _load_pyfunc(folder: str) -> StoredPredictor:
    """Read a model back, for `mlflow.pyfunc.load_model`. No pickle is executed."""
    file = Path(folder, _FILE)
    parts = archive.load(file if file.exists() else Path(folder, _FILE_OF_FORMAT_1), _TRUSTED)
    if (version := parts.pop("format_version")) > FORMAT_VERSION:
        raise SetupError("This model was stored by a newer labrun. Upgrade to load it.")
    return StoredPredictor(**(domain.upgraded(parts) if version == 1 else parts))
