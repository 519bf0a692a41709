import pytest
from sklearn.utils import estimator_checks

from labrun import cores
from labrun.config.job import compose
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.models import blend
from labrun.models.blend import BlendClassifier, BlendRegressor
from labrun.models.networks.classifier import NetworkClassifier
from labrun.models.neuron_classifier import NeuronClassifier
from labrun.models.trees.estimators import ExtraTreesClassifier, ExtraTreesRegressor
from labrun.search.regressor import LoloForestRegressor

CNN = compose(["task=cnn"]).task


@estimator_checks.parametrize_with_checks(
    [
        NeuronClassifier(epochs=5),
        LoloForestRegressor(10),
        BlendRegressor(4),
        BlendClassifier(4),
        ExtraTreesRegressor(4),
        ExtraTreesClassifier(4),
    ]
)
def test_estimators_of_tables(estimator, check, monkeypatch):
    monkeypatch.setattr(blend, "_SELECTION_TREES", 2)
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
