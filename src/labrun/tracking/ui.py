"""Serving the MLflow UI on this machine only."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from labrun.errors import SetupError, TrackingError
from labrun.tracking.store import Store

LOOPBACK = "127.0.0.1"

_VIEW = "labrun"
_PIXELS_PER_CHARACTER = 7


def page_with_view(
    store: Store, experiment_id: str, names: Sequence[str], metrics: list[str], params: list[str]
) -> str:
    """Save a view with these columns, and return the UI's path to the runs in that view."""
    columns = {f"metrics.`{key}`": key for key in metrics} | {
        f"params.`{key}`": key for key in params
    }
    texts = {"attributes.`Run Name`": max(names, key=len)[:90], **columns}
    view = {
        "selectedColumns": list(columns),
        "columnOrder": [*texts, "runDateAndNestInfo", "duration"],
        "columnWidths": {
            column: 80 + _PIXELS_PER_CHARACTER * len(text) for column, text in texts.items()
        },
    }
    page = f"/#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    with suppress(TrackingError), store.client() as client:  # the store may be read-only
        client.set_experiment_tag(
            experiment_id, f"mlflow.sharedViewState.{_VIEW}", json.dumps(view)
        )
        return f"{page}&viewStateShareKey={_VIEW}"
    return page


def free_port(wanted: int) -> int:
    """Return the port or, if it is taken, another."""
    try:
        probe = socket.create_server((LOOPBACK, wanted))
    except OverflowError:
        raise SetupError(f"There is no port {wanted}. Try another --port.") from None
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return probe.getsockname()[1]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def start_server(store: Store, port: int, log: IO[bytes] | None = None) -> subprocess.Popen[bytes]:
    """Start `mlflow server` on the store."""
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.uri,  # not an argument: it may hold a password
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_LOGGING_LEVEL": "WARNING",
    }
    command = ["mlflow", "server", "--host", LOOPBACK, "--port", str(port), "--workers", "1"]
    return subprocess.Popen(
        [
            sys.executable, "-m", *command,
            "--artifacts-destination", str(store.folder / "served"),
            "--uvicorn-opts", "--log-level warning",
        ],
        stdout=log or subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        env={**os.environ, **settings},
    )  # fmt: skip
