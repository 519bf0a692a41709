"""Writing fitted estimators to a file, and reading them back without executing a pickle."""

import os
from collections.abc import Set
from pathlib import Path
from typing import Any

import skops.io

from labrun.errors import SetupError

_ESTIMATORS = {
    "labrun.models.blend.BlendClassifier",
    "labrun.models.blend.BlendRegressor",
    "labrun.models.intervals.Calibration",
    "labrun.models.kernel.KernelModel",
    "labrun.models.trees.estimators.ExtraTreesClassifier",
    "labrun.models.trees.estimators.ExtraTreesRegressor",
    "labrun.models.trees.forest.Forest",
    "labrun.models.trees.forest.Tree",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
}


def dump(parts: dict[str, Any], file: Path) -> None:
    skops.io.dump(parts, file)


def load(file: Path, also_trusted: Set[str]) -> dict[str, Any]:
    trusted = {*_ESTIMATORS, *also_trusted, *os.environ.get("LABRUN_TRUST", "").split(",")}
    if strangers := sorted(set(skops.io.get_untrusted_types(file=file)) - trusted):
        raise SetupError(
            "The stored model holds classes that are not labrun's. If you trust them, set "
            f"LABRUN_TRUST={','.join(strangers)}"
        )
    return skops.io.load(file, trusted=list(trusted))
