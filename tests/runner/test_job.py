import shlex

import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure

import labrun
from labrun.explain.attribution import load_explanation
from tests.support import SMALL, Project


def test_the_store_holds_what_the_run_returned(project, searched):
    stored = project.client.get_run(searched.run_id)
    assert stored.info.status == "FINISHED"
    assert stored.info.run_name.startswith("sl dataset=enthalpies")
    assert searched.metrics.items() <= stored.data.metrics.items()
    assert {"time/features", "time/fit", "time/shap", "time/search"} <= set(stored.data.metrics)
    expected = {"task": "sl", "model": "random_forest", "seed": "3", "model.n_estimators": "10"}
    assert expected.items() <= stored.data.params.items()
    assert stored.data.tags["version.scikit-learn"] == "1.8.0"
    (data,) = stored.inputs.dataset_inputs
    assert searched.result.source.sha256.startswith(data.dataset.digest)
    assert isinstance(searched.figures["shap/beeswarm"], Figure)


def test_artifacts(project, searched):
    folder = project.artifacts(searched.run_id)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    assert (config["seed"], config["dataset"]["n_rows"], config["format_version"]) == (3, 200, 1)
    ranking = pd.read_excel(folder / "shap/Output_mean_shap.xlsx", index_col=0)["mean"]
    assert ranking.is_monotonic_decreasing and ranking.sum() == pytest.approx(1)
    explanation = load_explanation(folder / "shap/values.parquet")
    predicted = pd.read_csv(folder / "predictions.csv").predicted
    assert explanation.values.sum(axis=1) + explanation.base_values == pytest.approx(predicted)
    assert list(pd.read_csv(folder / "rejected_rows.csv")) == ["row", "value", "reason"]
    assert len(list(folder.rglob("*.png"))) == len(searched.figures) == 7


def test_the_logged_model_takes_formulas(project, searched):
    model = project.load_model(searched.run_id)
    tested = searched.tables["predictions"]
    for given in (tested.formula.tolist(), tested[["formula"]], tested.formula.to_numpy()):
        assert model.predict(given).tolist() == tested.predicted.tolist()
    with pytest.raises(ValueError, match="an amount is unknown"):
        model.predict(["YBa2Cu3O7-x"])


def test_the_reports_command_reproduces_the_run(project, searched):
    command = project.client.get_run(searched.run_id).data.tags["labrun.command"]
    again = labrun.run(*shlex.split(command)[2:])
    assert again.metrics == searched.metrics
    assert again.tables["sl/picks"].equals(searched.tables["sl/picks"])


def test_a_failure_is_recorded_with_its_cause(project):
    with pytest.raises(labrun.LabrunError, match="only 2"):
        labrun.run("dataset=enthalpies", "dataset.n_rows=9999", "tracking.experiment=failing")
    (run,) = project.runs("failing")
    assert run.info.status == "FAILED"
    assert "dataset.n_rows=9999" in run.data.tags["labrun.error"]
    assert (project.artifacts(run.info.run_id) / "config.yaml").exists()


def test_a_deleted_experiment_is_started_afresh(project):
    old = labrun.run(*SMALL, "tracking.experiment=deleted")
    project.client.delete_experiment(project.client.get_run(old.run_id).info.experiment_id)
    new = labrun.run(*SMALL, "tracking.experiment=deleted")
    assert [run.info.run_id for run in project.runs("deleted")] == [new.run_id]


def test_a_moved_project_keeps_its_runs_and_an_exported_run_id_is_ignored(tmp_path, monkeypatch):
    before, after = Project(tmp_path / "before"), Project(tmp_path / "after")
    before.folder.mkdir()
    old = before.run(*SMALL)
    before.folder.rename(after.folder)
    monkeypatch.setenv("MLFLOW_RUN_ID", old.run_id)
    new = after.run(*SMALL, "seed=1")
    assert not before.folder.exists()
    assert after.client.get_run(old.run_id).data.params["seed"] == "0"
    for run in (old, new):
        assert (after.artifacts(run.run_id) / "report.html").exists()
        assert len(after.load_model(run.run_id).predict(["NaCl"])) == 1


def test_results_are_kept_when_the_store_fails_at_the_end(fresh_project):
    fresh_project.write("mlruns/artifacts", "a file where the folder should be")
    with pytest.raises(labrun.LabrunError, match="The finished results are in"):
        labrun.run("task=neuron")
    assert len(list(fresh_project.folder.glob("labrun-unsaved-*/artifacts/report.html"))) == 1
    assert [run.info.status for run in fresh_project.runs()] == ["FAILED"]
