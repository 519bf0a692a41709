"""A user's functions and estimators, inside Hydra and an active MLflow run."""

import os
import sys

import hydra
import mlflow
import pytest
from hydra.core.hydra_config import HydraConfig

import labrun
from labrun.config.composing import compose
from labrun.errors import ConfigError
from tests.support import SMALL, result_of

MODULE = """
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

@dataclass
class Noise:
    level: float = 0.0

def fit(seed, rate: float, kind: Literal["a", "b"] = "a", noise: Noise | None = None, rounder=round, data: Path | None = None):
    import mlflow
    from own_helper import OFFSET

    mlflow.log_metric("inside", seed)
    score = -((rate - 0.3) ** 2) + OFFSET + (float(data.read_text()) if data else 0)
    return {"test/score": 0, "val/score": rounder(score), "R² (odd)": 1}

def autologged(seed):
    import mlflow
    from sklearn.linear_model import Ridge

    mlflow.sklearn.autolog(log_models=False)
    Ridge(2.5).fit([[0], [1], [2]], [0, 1, 2])
    mlflow.sklearn.autolog(disable=True)
"""
TASK = """# @package _global_
_target_: own_tasks.fit
rate: 0.5
rounder: {_target_: builtins.round, _partial_: true, ndigits: 4}
"""
PROCESS = """
_target_: sklearn.gaussian_process.GaussianProcessRegressor
alpha: 0.1
kernel: {_target_: sklearn.gaussian_process.kernels.Matern, length_scale: 20, length_scale_bounds: fixed}
"""


@pytest.fixture
def own(project):
    project.write("own_tasks.py", MODULE)
    project.write("own_helper.py", "OFFSET = 0\n")
    project.write("conf/task/own.yaml", TASK)
    return project


def test_a_function_is_a_task_inside_an_active_run(own):
    run = labrun.run(
        "task=own", "seed=4", "tracking.tags={lab:north,bench:2}", "tracking.description=A *first* try"
    )  # fmt: skip
    assert run.metrics == {"test/score": 0, "val/score": -0.04, "R² (odd)": 1, "inside": 4}
    stored = own.client.get_run(run.run_id).data
    assert (stored.tags["bench"], stored.tags["mlflow.note.content"]) == ("2", "A *first* try")
    assert stored.params["_target_"] == "own_tasks.fit" and mlflow.active_run() is None


def test_a_tasks_file_needs_no_package_line(own):
    own.write("conf/task/plain.yaml", "_target_: own_tasks.fit\nrate: 0.5\n")
    assert labrun.run("task=plain", "task.rate=2.3").metrics["val/score"] == -4


def test_autolog_writes_to_the_run(own):
    own.write("conf/task/auto.yaml", "# @package _global_\n_target_: own_tasks.autologged\n")
    done = own.command("train", "task=auto", "tracking.experiment=autolog")
    (run,) = own.runs("autolog")
    assert (run.data.params["alpha"], run.info.status) == ("2.5", "FINISHED"), done.stderr


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("rate=fast", "rate must be a number"),
        ("+kind=c", "kind must be one of a, b"),
        ("rat=1", "Did you mean rate"),
        ("~rate", "rate needs a value"),
        ("+noise.levle=1", "Did you mean noise.level"),
        ("rounder.digits=1", "Did you mean rounder.ndigits"),
    ],
)
def test_a_functions_keys_are_checked(own, override, message):
    with pytest.raises(ConfigError, match=message):
        compose(["task=own", override])


def test_a_sweep_is_stale_once_an_imported_module_or_a_named_file_changes(own):
    def scores():
        parent = labrun.sweep("task=own", "rate=0.3", "+data=number.txt", "seed=2")
        (row,) = parent.tables["results"].to_dict("records")
        return (
            parent.result.sections[0].numbers["Finished earlier"],
            row["val/score"],
            row["inside"],
        )

    own.write("number.txt", "1")
    assert [scores(), scores()] == [("0", 1, 2), ("1", 1, 2)]
    own.write("own_helper.py", "OFFSET = 10\n")
    assert scores() == ("0", 11, 2)
    own.write("number.txt", "2")
    assert scores() == ("0", 12, 2)


def test_a_function_is_tuned_on_its_validation_metric(own):
    own.write("conf/tune/own.yaml", "n_trials: 4\nspace: {rate: {low: 0.0, high: 1.0}}\n")
    parent = labrun.sweep("task=own", "tune=own")
    trials = parent.tables["results"]
    assert parent.metrics["best/val/score"] == trials["val/score"].max() > trials["val/score"].min()


def test_any_estimator_is_a_model(project):
    project.write("conf/model/process.yaml", PROCESS)
    overrides = [*SMALL[:2], "model=process", "+model.normalize_y=true", "shap.enabled=false"]
    fitted = result_of(*overrides, "seed=5").model.pipeline[-1]
    assert (fitted.kernel.length_scale, fitted.normalize_y, fitted.random_state) == (20, True, 5)
    with pytest.raises(ConfigError, match=r"Did you mean model\.kernel\.nu"):
        compose([*overrides, "+model.kernel.nuu=2"])


def test_a_model_that_cannot_be_stored_costs_no_results(project, monkeypatch):
    from sklearn.linear_model import Ridge

    in_script = type("InScript", (Ridge,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "InScript", in_script, raising=False)
    run = labrun.run(
        *SMALL[:2], "model=custom", "model.estimator=__main__.InScript", "shap.enabled=false"
    )
    assert "The model was not stored" in run.result.notes[-1] and "test/mae" in run.metrics
    assert (project.artifacts(run.run_id) / "predictions.csv").exists()


def test_a_callers_hydra_and_mlflow_are_left_as_they_were(project, tmp_path):
    (tmp_path / "config.yaml").write_text("theirs: 1\n")
    mlflow.set_tracking_uri(project.uri)
    try:
        with (
            hydra.initialize_config_dir(str(tmp_path), "theirs", version_base="1.2"),
            mlflow.start_run() as theirs,
        ):
            environment = dict(os.environ)
            run = labrun.run("task=neuron")
            assert mlflow.active_run() is theirs and environment.items() <= os.environ.items()
            config = hydra.compose("config", return_hydra_config=True)
            assert (config.theirs, config.hydra.job.name) == (1, "theirs")
            assert config.hydra.runtime.version_base == "1.2" and not HydraConfig.initialized()
    finally:
        mlflow.set_tracking_uri(None)
    assert "mlflow.parentRunId" not in project.client.get_run(run.run_id).data.tags
    assert not project.client.get_run(theirs.info.run_id).data.metrics
