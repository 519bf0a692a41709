import math

import numpy as np
import pytest

from labrun.config.composing import compose
from labrun.errors import DataError
from labrun.explain.attribution import load_explanation
from labrun.models import stored
from labrun.progress import Progress
from tests.support import result_of

MODELS = ["mlp", "random_forest", "extra_trees", "gradient_boosting", "linear", "auto"]


def reloaded(model, folder):
    model.save(folder)
    return stored._load_pyfunc(folder)


@pytest.mark.parametrize("exercise", ["identity", "first_bit", "two_bits", "vowels"])
def test_every_exercise_is_fitted_whole(exercise):
    for seed in range(10):
        result = result_of("task=mlp", f"dataset={exercise}", f"seed={seed}", "shap.enabled=false")
        assert result.metrics["train/accuracy"] == result.metrics["test/accuracy"] == 1


def test_u_is_a_vowel_and_a_letter_is_explained_as_one_feature(tmp_path):
    result = result_of("task=mlp", "dataset=vowels")
    answers = result.tables["predictions.csv"]
    assert answers.input[answers.predicted == 1].tolist() == list("aeiou")
    assert result.tables["shap/importance.csv"].feature.tolist() == ["x1"]
    assert reloaded(result.model, tmp_path).predict(["u", "x"]).tolist() == [1, 0]


def test_pokemon_score_as_in_the_notebook(course_data):
    results = [result_of("task=mlp", f"seed={seed}", "shap.enabled=false") for seed in range(10)]
    assert np.mean([r.metrics["test/accuracy"] for r in results]) == pytest.approx(0.24, abs=0.03)
    assert np.mean([r.metrics["baseline/accuracy"] for r in results]) == pytest.approx(
        0.14, abs=0.03
    )
    assert (
        len(results[0].tables["predictions.csv"])
        == results[0].tables["per_class.csv"].support.sum()
        == 160
    )


def test_the_scaler_sees_only_the_training_rows():
    result = result_of("task=mlp", "dataset=wine", "split.test_size=0.8", "shap.enabled=false")
    inputs = compose(["dataset=wine"]).task.dataset.load().inputs
    trained_on = inputs.drop(result.tables["predictions.csv"]["sample"])
    seen = result.model.pipeline[0].named_transformers_["numbers"][-1].data_max_
    assert seen.tolist() == trained_on.max().tolist() != inputs.max().tolist()


@pytest.mark.parametrize("model", MODELS)
def test_any_model_classifies_is_explained_and_reloads(model, tmp_path):
    result = result_of("task=mlp", "dataset=wine", f"model={model}", "shap.sample_rows=4")
    assert result.metrics["test/accuracy"] > 0.85 > result.metrics["baseline/accuracy"]
    answers = result.tables["predictions.csv"].set_index("sample")
    shap = load_explanation(result.tables["shap/values.parquet"])
    totals = shap.values.sum(axis=1) + shap.base_values
    if model == "gradient_boosting":
        totals = np.exp(totals) / np.exp(totals).sum(axis=1, keepdims=True)
    assert totals == pytest.approx(
        answers.filter(like="p(").loc[map(int, shap.instance_names)].to_numpy(), abs=1e-8
    )
    inputs = compose(["dataset=wine"]).task.dataset.load().inputs.loc[answers.index]
    assert reloaded(result.model, tmp_path).predict(inputs).tolist() == answers.predicted.tolist()


@pytest.mark.parametrize("model", MODELS)
def test_any_model_regresses_and_reloads(model, tmp_path):
    result = result_of(
        "dataset=enthalpies", "dataset.n_rows=250", f"model={model}", "shap.enabled=false"
    )
    assert result.metrics["test/mae"] < 0.6 * result.metrics["baseline/mae"]
    answers = result.tables["predictions.csv"]
    assert reloaded(result.model, tmp_path).predict(answers.formula) == pytest.approx(
        answers.predicted
    )


def test_sampled_shap_follows_the_seed_and_spares_the_callers_generator():
    np.random.seed(1)  # noqa: NPY002
    first, second = (result_of("task=mlp", "dataset=wine", "shap.sample_rows=3") for _ in range(2))
    assert first.tables["shap/values.parquet"].equals(second.tables["shap/values.parquet"])
    assert np.random.random() == np.random.RandomState(1).random()  # noqa: NPY002


def test_kfold_tests_every_row_once():
    result = result_of(
        "task=mlp", "dataset=wine", "model=linear", "split=kfold", "shap.sample_rows=5"
    )
    answers = result.tables["predictions.csv"]
    assert sorted(answers["sample"]) == list(range(178))
    by_fold = (answers.actual == answers.predicted).groupby(answers.fold).mean()
    assert result.metrics["cv/accuracy"] == pytest.approx(by_fold.mean())


def test_one_class_is_refused():
    with pytest.raises(DataError, match="nothing to learn"):
        result_of("task=mlp", "dataset=identity", "dataset.classes=[1,1]")


def test_a_folds_intervals_come_from_the_other_folds_errors_with_no_further_fit():
    progress = Progress()
    task = compose(
        [
            "task=property",
            "dataset=enthalpies",
            "dataset.n_rows=100",
            "model=linear",
            "shap.enabled=false",
        ]
    ).task
    answers = task.run(progress).tables["predictions.csv"]
    assert "calibration" not in progress.seconds
    for fold, own in answers.groupby("fold"):
        others = np.sort((answers.measured - answers.predicted).abs()[answers.fold != fold])
        expected = others[math.ceil(0.9 * (len(others) + 1)) - 1]
        assert (own.upper_90 - own.predicted).to_numpy() == pytest.approx(expected)


def test_features_are_logged_only_for_a_table_of_formulas(project):
    for dataset, is_logged in [("enthalpies", True), ("wine", False)]:
        run = project.run(
            f"dataset={dataset}", "dataset.n_rows=60", "model=linear", "shap.enabled=false"
        )
        params = project.client.get_run(run.run_id).data.params
        assert any(key.startswith("features") for key in params) == is_logged
