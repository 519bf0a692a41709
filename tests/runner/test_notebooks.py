"""DataFrames and estimators passed as objects."""

import html

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Composition
from sklearn.compose import TransformedTargetRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

import labrun
from labrun.cli import exit_status
from labrun.config.composing import compose
from labrun.config.objects import estimator_overrides
from labrun.config.stored import overrides_for

FRAME = pd.DataFrame({
    "material": [Composition({"Fe": n / 3, "Ni": 20 - n / 3}) for n in range(1, 31)],
    "y": np.random.default_rng(0).normal(np.arange(30), 3),
})  # fmt: skip
QUICK = ["dataset.target=y", "shap.enabled=false", "features=fractions"]


def test_a_frame_and_an_estimator_make_a_run_that_reproduces(project):
    run = labrun.run(*QUICK, data=FRAME, model=SVR(C=30))
    assert run.metrics["data/rows"] == 30 and run.model.pipeline[-1].C == 30
    assert run.metrics["cv/mae"] < run.metrics["baseline/mae"] / 2
    assert html.escape("<h2>Prediction</h2>") in run._repr_html_()
    assert exit_status(["reproduce", run.run_id]) == 0
    parent = labrun.sweep(*QUICK, "seed=0", data=FRAME, model=SVR(C=30))
    assert parent.tables["results"]["cv/mae"][0] == run.metrics["cv/mae"]


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianProcessRegressor(2 * RBF(np.array([1.0, 2.0]), (0.1, 9)) + WhiteKernel()),
        make_pipeline(MinMaxScaler((-1, 1)), SVR(kernel="poly")),
        TransformedTargetRegressor(SVR(), func=np.log1p, inverse_func=np.expm1),
        LogisticRegression(class_weight={0: 1, "b c": 2.5}),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_an_estimator_comes_back_from_its_stored_settings(fresh_project, estimator):
    stored = compose(estimator_overrides(estimator)).to_yaml()
    model = compose(overrides_for(stored)).task.model
    assert repr(model._model().prototype) == repr(estimator)
