"""Serving the MLflow UI on this machine only."""

import os
import socket
import subprocess
import sys

from labrun.errors import SetupError, TrackingError
from labrun.tracking import reading
from labrun.tracking.store import Store

LOOPBACK = "127.0.0.1"


def first_page(store: Store) -> str:
    """Return the UI's path to the table of runs that holds the newest one."""
    if not (newest := reading.search(store, limit=1)):
        raise TrackingError(f"There are no runs in {store}. Go to the folder where you ran them.")
    with store.client() as client:
        experiment_id = client.get_run(newest[0].run_id).info.experiment_id
    return f"/#/experiments/{experiment_id}/runs?workflowType=machine_learning"


def start_server(store: Store, port: int) -> subprocess.Popen[bytes]:
    """Start `mlflow server` on the store."""
    try:
        socket.create_server((LOOPBACK, port)).close()
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot serve on port {port} ({error}). Try another --port.") from error
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument: it may hold a password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_LOGGING_LEVEL": "WARNING",
        "PYTHONWARNINGS": "ignore",
    }
    command = ["mlflow", "server", "--host", LOOPBACK, "--port", str(port), "--workers", "1"]
    return subprocess.Popen(
        [
            sys.executable, "-m", *command,
            "--artifacts-destination", str(store.folder / "served"),
            "--uvicorn-opts", "--log-level warning",
        ],
        stdout=subprocess.DEVNULL,
        env={**os.environ, **settings},
    )  # fmt: skip
