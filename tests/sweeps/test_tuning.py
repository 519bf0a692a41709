from dataclasses import replace

import numpy as np
import pytest

import labrun
from labrun.config.composing import Composer, compose, own_hydra
from labrun.data.datasets import Wine
from labrun.errors import ConfigError
from labrun.progress import Progress
from labrun.sweeps.space import search_space
from labrun.tasks.trial import Trial
from tests.support import result_of

WINE = ["task=mlp", "dataset=wine", "model.max_iter=30", "shap.enabled=false"]


def test_tuning_prunes_resumes_and_saves_a_recipe_that_runs(project):
    overrides = [*WINE, "tune=mlp", "tracking.experiment=tuning"]
    first = labrun.sweep(*overrides, "tune.n_trials=6")
    second = labrun.sweep(*overrides, "tune.n_trials=14")
    trials = second.tables["results"]
    assert second.run_id == first.run_id and len(trials) == 14
    assert trials.run_id[:6].tolist() == first.tables["results"].run_id.tolist()
    assert "pruned" in set(trials.state) and {"tuning/history", "tuning/importance"} <= set(
        second.figures
    )
    children = project.runs("tuning", "params.trial != ''")
    assert len(children) == 14
    assert not any(key.startswith("test/") for child in children for key in child.data.metrics)

    (recipe,) = [
        word
        for word in second.result.notes[0].rstrip(".").split()
        if word.startswith("experiment=")
    ]
    assert labrun.run(recipe).metrics["test/loss"] == second.metrics["test/loss"]


def test_a_nan_fails_only_its_trial(project):
    parent = labrun.sweep(
        "task=cnn", "dataset=digits", "dataset.n_rows=60", "prepare.size=16", "model.hidden=8", "train.epochs=2",
        "train.batch_size=8", "train.optimizer=sgd", "shap.enabled=false", "tune=cnn", "tune.n_trials=4",
        "tune.space.train.lr=[0.01,1e30]", "train.threads=1",
    )  # fmt: skip
    trials = parent.tables["results"]
    assert set(trials.state) == {"complete", "fail"}
    assert (trials.state == "fail").equals(trials["train.lr"] == "1e+30")
    assert project.client.get_run(parent.run_id).info.status == "FINISHED"


def test_a_trial_does_not_depend_on_the_test_rows():
    tested = result_of(*WINE).tables["predictions.csv"]["sample"]

    class Spoiled(Wine):
        def load(self):
            samples = super().load()
            samples.inputs.loc[tested] = np.nan
            return samples

    task = compose(WINE).task
    assert (
        replace(task, dataset=Spoiled()).validate(Progress(), 3).metrics
        == task.validate(Progress(), 3).metrics
    )


def test_a_hopeless_trial_stops_at_the_first_fold_allowed():
    job, progress = compose([*WINE, "tune=mlp"]), Progress()
    result = Trial(0, job.task, 3, None, 1, {2: -1, 3: -1}).run(progress)
    assert result.tags["labrun.trial"] == "pruned" and len(progress.history) == 2


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("task=tc tune=mlp", "tune=mlp does not fit"),
        ("tune=forest split=kfold", "split=holdout"),
        ("tune=forest tune.space.seed=[1,2]", "seed cannot be tuned"),
        ("tune=forest tune.space.model.max_features.high=2", "max_features must be"),
        ("tune=forest tune.space.model.max_depth=3", "list of values"),
    ],
)
def test_a_bad_space_is_refused_before_any_trial(overrides, message):
    with pytest.raises(ConfigError, match=message), own_hydra():
        search_space(compose(overrides.split()), Composer())
