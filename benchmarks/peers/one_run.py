"""The least that a tracked script can do: open the MLflow store and log one run."""

import mlflow

mlflow.set_tracking_uri("sqlite:///plain.db")
with mlflow.start_run():
    mlflow.log_param("seed", 0)
    mlflow.log_metric("loss", 0.0)
