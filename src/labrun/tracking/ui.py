"""Serving the MLflow UI on this machine only."""

import os
import socket
import subprocess
import sys

from labrun.errors import SetupError, TrackingError
from labrun.tracking.store import OFFLINE, Store

LOOPBACK = "127.0.0.1"


def start_server(store: Store, port: int) -> subprocess.Popen[bytes]:
    """Start `mlflow server` on the store."""
    if not store.address and not store.database.exists():
        raise TrackingError(f"There are no runs in {store}. Go to the folder where you ran them.")
    try:
        socket.create_server((LOOPBACK, port)).close()
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot serve on port {port} ({error}). Try another --port.") from error
    with store.client():  # mends the paths of a moved project first
        pass
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument: it may hold a password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = ["mlflow", "server", "--host", LOOPBACK, "--port", str(port), "--workers", "1"]
    return subprocess.Popen(
        [
            sys.executable, "-m", *command,
            "--artifacts-destination", str(store.folder / "served"),
            "--uvicorn-opts", "--log-level warning",
        ],
        stdout=subprocess.DEVNULL,
        env={**os.environ, **OFFLINE, **settings},
    )  # fmt: skip
