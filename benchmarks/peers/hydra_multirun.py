"""The neuron under a plain Hydra multirun, logging with MLflow's fluent API what labrun logs."""

import tempfile
from pathlib import Path

import hydra
import mlflow
from hydra.core.config_store import ConfigStore

from labrun.config.composing import compose
from labrun.progress import Progress
from labrun.reports.page import RunInfo, render

ConfigStore.instance().store("plain", {"seed": 0})
JOB = compose(["task=neuron"])


@hydra.main(version_base="1.3", config_name="plain")
def main(config):
    mlflow.set_tracking_uri("sqlite:///plain.db")
    progress = Progress()
    with mlflow.start_run(), tempfile.TemporaryDirectory() as folder:
        mlflow.log_params({**JOB.params, "seed": config.seed})
        result = JOB.task.run(progress)
        for step, metrics in progress.history:
            mlflow.log_metrics(metrics, step)
        mlflow.log_metrics(result.metrics)
        pictures = {name: chart.png() for name, chart in result.charts.items()}
        for name, png in pictures.items():
            Path(folder, name).write_bytes(png)
        for name, table in result.tables.items():
            table.to_csv(Path(folder, name))
        Path(folder, "config.yaml").write_text(JOB.to_yaml(), "utf-8")
        Path(folder, "report.html").write_text(render(result, pictures, RunInfo("", "")), "utf-8")
        mlflow.log_artifacts(folder)


main()
