import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.utils import estimator_checks

from labrun import cores
from labrun.config.composing import compose
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.models import blend_selection
from labrun.models.blend import BlendClassifier, BlendRegressor
from labrun.models.interfaces import PredictsSpread, UsesDerivedColumns
from labrun.models.networks.classifier import NetworkClassifier
from labrun.models.neuron_classifier import NeuronClassifier
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.models.walks import PredictsWalks, Walks
from labrun.search.regressor import LoloForestRegressor

CNN = compose(["task=cnn"]).task
ESTIMATORS = [
    NeuronClassifier(epochs=5),
    LoloForestRegressor(10),
    BlendRegressor(4),
    BlendClassifier(4),
    ExtraTreesRegressor(4),
    ExtraTreesClassifier(4),
]
X = np.random.default_rng(0).random((80, 6)).round(1)


def offering(interface):
    estimators = [estimator for estimator in ESTIMATORS if isinstance(estimator, interface)]
    return pytest.mark.parametrize("estimator", estimators, ids=repr)


def fitted(estimator, **settings):
    y = X[:, 0] * X[:, 1] + X[:, 2]
    return (
        clone(estimator)
        .set_params(random_state=0, **settings)
        .fit(X, np.digitize(y, [0.5, 1]) if is_classifier(estimator) else y)
    )


@offering(PredictsSpread)
def test_a_spread_comes_with_the_prediction_and_is_larger_on_new_rows(estimator):
    model, new = fitted(estimator), X[:, ::-1]
    predicted, spread = model.predict_with_spread(new)
    assert predicted == pytest.approx(model.predict(new))
    assert spread.shape == (80,) and spread.min() >= 0
    assert spread.mean() > model.predict_with_spread(X)[1].mean()


@offering(PredictsWalks)
@pytest.mark.parametrize("derived", [(), (3, 4, 5)])
def test_a_walk_is_predicted_as_its_rows_are(estimator, derived):
    model = fitted(estimator, derived=derived)
    turns = np.random.default_rng(1).random((9, 6)).argsort()
    walks = Walks(X[:9, ::-1], X[9, ::-1], turns, 6)
    rows = np.where(turns[:, None] <= np.arange(6)[:, None], walks.end, walks.starts[:, None])
    predict = model.predict_proba if is_classifier(model) else model.predict
    assert model.predict_walks(walks) == pytest.approx(predict(rows.reshape(-1, 6)), abs=1e-4)


@offering(UsesDerivedColumns)
def test_derived_columns_are_a_parameter_and_may_be_all_columns(estimator):
    assert (fitted(estimator, derived=range(6)).predict(X) == fitted(estimator).predict(X)).all()


@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_estimators_of_tables(estimator, check, monkeypatch):
    monkeypatch.setattr(blend_selection, "_SELECTION_TREES", 2)
    monkeypatch.setattr(cores, "available", lambda: 1)
    check(estimator)


@pytest.mark.parametrize(
    "estimator", [FormulaFeaturizer(), NetworkClassifier(CNN.model, CNN.train)]
)
@pytest.mark.parametrize(
    "check",
    ["estimator_cloneable", "no_attributes_set_in_init", "get_params_invariance", "set_params"],
)
def test_estimators_of_text_and_pictures(estimator, check):
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)
