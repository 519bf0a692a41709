"""Writing fitted estimators to a file, and reading them back without executing a pickle.

The file is a zip of `objects.json` and NumPy arrays. In format 1 it was written by skops.
"""

import json
import os
import pkgutil
from collections.abc import Set
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from sklearn.base import BaseEstimator

from labrun.errors import LabrunError, SetupError
from labrun.models import serialization

_RECORDS = "objects.json"
_TRUSTED = {
    "builtins.slice",
    "collections.OrderedDict",
    "copyreg.__newobj__",
    "labrun.models.blend.BlendClassifier",
    "labrun.models.blend.BlendRegressor",
    "labrun.models.intervals.Calibration",
    "labrun.models.kernel.KernelModel",
    "labrun.models.trees.estimators.ExtraTreesClassifier",
    "labrun.models.trees.estimators.ExtraTreesRegressor",
    "labrun.models.trees.forest.Forest",
    "labrun.models.trees.forest.Tree",
    "labrun.models.warping.Warp",
    "numpy.dtype",
    "scipy.sparse._csc.csc_matrix",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
}
# The parts that scikit-learn's estimators are made of.
_TRUSTED_MODULES = (
    "numpy.random.",
    "sklearn._loss.",
    "sklearn.gaussian_process.kernels.",
    "sklearn.metrics._dist_metrics.",
    "sklearn.neighbors._ball_tree.",
    "sklearn.neighbors._kd_tree.",
    "sklearn.neural_network._stochastic_optimizers.",
)
_NUMBER_TYPES = {bool, float, int, object, str, *np.sctypeDict.values()}


def dump(parts: dict[str, Any], file: Path) -> None:
    """Write nothing, and say why, unless another process could load the parts again."""
    try:
        records, arrays = serialization.encode(parts)
        named = {name: pkgutil.resolve_name(name) for name in serialization.names_in(records)}
        serialization.decode(records, arrays, named)
    except RecursionError:
        raise LabrunError("The model cannot be stored: a part of it contains itself.") from None
    except Exception as error:  # a user's class can fail in any way
        raise LabrunError(f"The model cannot be stored: {error}.") from error
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_RECORDS, json.dumps(records))
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(file: Path, also_trusted: Set[str]) -> dict[str, Any]:
    with np.load(file, allow_pickle=False) as archive:
        if _RECORDS in archive:
            records = json.loads(archive[_RECORDS])
            named = _import_trusted(serialization.names_in(records), also_trusted)
            return serialization.decode(records, archive, named)
    import skops.io

    named = _import_trusted(set(skops.io.get_untrusted_types(file=file)), also_trusted)
    return skops.io.load(file, trusted=list(named))


def _import_trusted(names: Set[str], also_trusted: Set[str]) -> dict[str, Any]:
    by_user = os.environ.get("LABRUN_TRUST", "").replace(",", " ").split()
    others = sorted(name for name in names - _TRUSTED - also_trusted if not _is_standard(name))
    for name in others:
        if name.startswith("__main__."):
            _import(name)  # trust cannot help outside the script that defines it
    if not set(others) <= set(by_user):
        raise SetupError(
            "The stored model holds classes that are not labrun's. If you trust them, set "
            f"LABRUN_TRUST={','.join(others)}"
        )
    return {name: _import(name) for name in names}


def _is_standard(name: str) -> bool:
    """Is it a scikit-learn estimator or a part of one, a type of number, or a ufunc?"""
    if not name.startswith(("builtins.", "numpy.", "scipy.special.", "sklearn.")):
        return False
    if name.startswith("numpy.") and name.count(".") > 1 and not name.startswith(_TRUSTED_MODULES):
        return False  # importing some of NumPy's modules runs a program
    value = _import(name)
    if isinstance(value, np.ufunc):
        return True
    if isinstance(value, type) and (value in _NUMBER_TYPES or issubclass(value, BaseEstimator)):
        return True
    # A module's imports are among its attributes, so it is the value's own module that counts.
    return callable(value) and f"{serialization.module_of(value)}.".startswith(_TRUSTED_MODULES)


def _import(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        advice = (
            "It was defined in a script. Move it to a module, and train the model again."
            if name.startswith("__main__.")
            else "Install its package, or work in the folder that holds its module."
        )
        raise SetupError(
            f"The stored model needs {name}, which cannot be imported ({error}). {advice}"
        ) from error
