import shlex

import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure

import labrun
from labrun.explain.attribution import load_explanation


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


def test_the_logged_model_is_named_described_and_linked(project, searched):
    (output,) = project.client.get_run(searched.run_id).outputs.model_outputs
    logged = project.client.get_logged_model(output.model_id)
    assert (logged.name, logged.params["seed"]) == ("random_forest-enthalpies", "3")
    (r2,) = [metric for metric in logged.metrics if metric.key == "test/r2"]
    assert (r2.value, r2.dataset_name) == (searched.metrics["test/r2"], searched.result.source.name)
    model = project.load_model(f"models:/{output.model_id}")
    assert "formula" in model.metadata.signature.inputs.input_names()
    assert len(model.predict(model.input_example)) == len(model.input_example)
    assert "labrun==" in (project.artifacts(searched.run_id) / "model/requirements.txt").read_text()
