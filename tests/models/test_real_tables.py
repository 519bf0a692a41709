"""The models at their defaults, on every public table at hand."""

import functools

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from benchmarks import real_tables
from labrun.config.composing import compose
from labrun.progress import Progress
from labrun.tasks.supervised.fitting import Trainer
from labrun.tasks.supervised.prepare import prepare
from tests.support import result_of

MODELS = ["linear", "mlp", "random_forest", "extra_trees", "gradient_boosting", "auto"]


@functools.cache
def task_with(model):
    return compose([f"model={model}"]).task


@pytest.fixture(params=real_tables.NAMES)
def prepared(course_data, request):
    task = compose(real_tables.overrides(request.param)).task
    return prepare(task.dataset, task.features, Progress())


def few_training_rows(samples):
    """They are the hard case: most new rows hold an element that they hardly show."""
    samples = samples.draw(min(len(samples), 500), 0, "")
    return map(samples.take, np.split(np.arange(len(samples)), [min(120, len(samples) // 2)]))


def error(test, predicted):
    return np.mean(
        test.target != predicted if test.is_classification else abs(test.target - predicted)
    )


def test_no_model_is_clearly_worse_than_guessing(prepared):
    train, test = few_training_rows(prepared.samples)
    baseline = error(
        test, train.target.mode()[0] if train.is_classification else train.target.mean()
    )
    for model in MODELS:
        pipeline = Trainer(task_with(model), prepared, Progress()).fit(train)
        assert error(test, pipeline.predict(test.inputs)) < 1.15 * baseline, model


def test_extra_trees_have_scikit_learns_error(prepared):
    train, test = few_training_rows(prepared.samples)
    pipeline = Trainer(task_with("extra_trees"), prepared, Progress()).fit(train)
    oracle = (ExtraTreesClassifier if train.is_classification else ExtraTreesRegressor)(
        max_features=1.0, random_state=0
    )
    oracle.fit(pipeline[0].transform(train.inputs), train.target)
    expected = error(test, oracle.predict(pipeline[0].transform(test.inputs)))
    assert error(test, pipeline.predict(test.inputs)) == pytest.approx(expected, rel=0.15)


def test_a_linear_model_of_alloy_formulas_beats_the_mean(course_data):
    metrics = result_of(
        *real_tables.overrides("mpea"), "model=linear", "shap.enabled=false"
    ).metrics
    assert metrics["cv/mae"] < metrics["baseline/mae"]


def test_a_linear_model_extrapolates_in_the_users_own_column(tmp_path):
    rows = "".join(f"Fe{t % 5 + 1}Ni{t % 3 + 1},{t * t},{2 * t * t + t % 2}\n" for t in range(60))
    (file := tmp_path / "line.csv").write_text(f"formula,heat,y\n{rows}")
    model = result_of(
        "task=property",
        f"dataset.path={file}",
        "dataset.target=y",
        "dataset.inputs=[heat]",
        "model=linear",
        "shap.enabled=false",
    ).model
    assert model.predict({"formula": ["FeNi"], "heat": [1e5]}) == pytest.approx([2e5], rel=0.01)
