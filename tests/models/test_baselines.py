"""No model at its defaults is clearly worse than guessing, on any public table at hand."""

import functools

import numpy as np
import pytest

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


@pytest.mark.parametrize("name", real_tables.NAMES)
def test_few_training_rows_still_match_the_baseline(course_data, name):
    """Few rows are the hard case: most new rows hold an element that they hardly show."""
    task = compose(real_tables.overrides(name)).task
    prepared = prepare(task.dataset, task.features, Progress())
    samples = prepared.samples.draw(min(len(prepared.samples), 500), 0, "")
    train, test = map(
        samples.take, np.split(np.arange(len(samples)), [min(120, len(samples) // 2)])
    )

    def error(predicted):
        return np.mean(
            test.target != predicted if test.is_classification else abs(test.target - predicted)
        )

    baseline = error(train.target.mode()[0] if train.is_classification else train.target.mean())
    ratios = {
        model: error(
            Trainer(task_with(model), prepared, Progress()).fit(train).predict(test.inputs)
        )
        / baseline
        for model in MODELS
    }
    assert max(ratios.values()) < 1.15, ratios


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
