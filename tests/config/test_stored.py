import pytest

from labrun.config.composing import compose
from labrun.config.stored import overrides_for
from labrun.errors import ConfigError

FORMAT_1 = """
format_version: 1
choices: {task: tc, experiment: since_deleted, model: extra_trees, dataset: enthalpies, features: magpie, split: kfold}
seed: 4
_target_: since.moved.Supervised
model: {_target_: since.moved.ExtraTrees, n_estimators: 7, max_features: sqrt}
split: {n_splits: 3}
"""


def test_a_stored_config_outlives_its_recipe_and_class_names():
    task = compose(overrides_for(FORMAT_1)).task
    assert (task.seed, task.split.n_splits, task.model.n_estimators, task.model.max_features) == (
        4,
        3,
        7,
        "sqrt",
    )
    assert type(task.model).__name__ == "ExtraTrees"


@pytest.mark.parametrize(
    "overrides",
    [
        ["experiment=assignment", "sl.strategies=[mu]"],
        ["experiment=digits"],
        ["task=mlp", "dataset=vowels"],
        [
            "task=property",
            "model=auto",
            "dataset.path='a, b é.csv'",
            "dataset.target=Tc (K)",
            "dataset.inputs=[]",
        ],
        ["+note=first", "task=suggest", "dataset.path=t.csv", "candidates.ranges={T (K):[1,9,2]}"],
        ["model=custom", "model.estimator=sklearn.svm.SVR", "model.params.C=3"],
    ],
)
def test_a_config_comes_back_as_it_was_stored(overrides):
    job = compose(overrides)
    assert compose(overrides_for(job.to_yaml())).task == job.task


def test_a_newer_format_is_refused():
    with pytest.raises(ConfigError, match="newer labrun"):
        overrides_for(FORMAT_1.replace("format_version: 1", "format_version: 2"))
