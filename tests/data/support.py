import numpy as np
import pandas as pd

from labrun.config.composing import compose
from labrun.config.overrides import written
from labrun.data.datasets import UserTable
from labrun.materials.config import Features
from labrun.progress import Progress
from labrun.tasks.supervised.prepare import prepare
from tests.support import REFERENCE

AWKWARD = REFERENCE / "awkward"


def prepared(source, target="y", **settings):
    """Prepare a file, or a frame or text that is saved in the current folder first."""
    if isinstance(source, pd.DataFrame):
        source = source.to_csv(index=False)
    if isinstance(source, str):
        with open("table.csv", "w", encoding="utf-8") as file:  # noqa: PTH123
            file.write(source)
        source = "table.csv"
    defaults = dict.fromkeys(["sheet", "formula", "inputs", "group", "target_above"])
    defaults |= {"kind": "auto", "ignore": [], "keep_twins_together": True}
    dataset = UserTable(path=str(source), target=target, **defaults | settings)
    return prepare(dataset, Features(["fractions"], [], "course"), Progress())


def model_of(file, target, *overrides):
    quick = ["task=property", "model=linear", "shap.enabled=false", "coverage=false"]
    named = [written("dataset.path", str(file)), written("dataset.target", target)]
    return compose([*quick, *named, *overrides]).task.run(Progress()).model


def experiment(n=40, seed=0):
    """Two real inputs, and a result that follows them with noise."""
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(300, 900, n).round(1), rng.uniform(1, 10, n).round(2)
    return pd.DataFrame({"a": a, "b": b, "y": (a / 50 + b / 3 + rng.normal(0, 1, n)).round(2)})
