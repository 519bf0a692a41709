"""The writes that make up a run. They take plain data, so another process can do them."""

import atexit
import contextlib
import json
import tempfile
import time
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from labrun.errors import TrackingError
from labrun.tracking import liveness, reading
from labrun.tracking.store import Store
from labrun.tracking.tags import CAUSE, PARENT, PROCESS

Step = tuple[int, Mapping[str, float]]

_MAX_PARAM_LENGTH = 6000
_MAX_TAG_LENGTH = 5000

_open_runs: dict[str, Store] = {}


def start(
    store: Store, experiment: str, name: str, params: Mapping[str, Any], tags: Mapping[str, str]
) -> str:
    """Create a run and return its id."""
    experiment_id = store.experiment_id(experiment)
    with store.client() as client:
        from mlflow.entities import Param

        if PARENT not in tags:  # a sweep accounts for its own jobs
            end_abandoned(store)
        tags = _clipped({**tags, **liveness.claim(store)})
        run = client.create_run(experiment_id, tags=tags, run_name=name[:250])
        _open_runs[run.info.run_id] = store
        stored = [Param(key, _as_text(value)[:_MAX_PARAM_LENGTH]) for key, value in params.items()]
        client.log_batch(run.info.run_id, params=stored)
        return run.info.run_id


def reopen(store: Store, run_id: str) -> str:
    with store.client() as client:
        end_abandoned(store)
        for key, value in {**liveness.claim(store), CAUSE: ""}.items():
            client.set_tag(run_id, key, value)
        client.update_run(run_id, "RUNNING")
        client.delete_tag(run_id, CAUSE)
    _open_runs[run_id] = store
    return run_id


def rename(store: Store, run_id: str, name: str, tags: Mapping[str, str]) -> None:
    with store.client() as client:
        client.update_run(run_id, name=name)
        for key, value in tags.items():
            client.set_tag(run_id, key, value)


def log_steps(store: Store, run_id: str, steps: Sequence[Step]) -> None:
    with store.client() as client:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        metrics = [
            Metric(key, float(value), now, step)
            for step, values in steps
            for key, value in values.items()
        ]
        client.log_batch(run_id, metrics=metrics)


def log_dataset(store: Store, run_id: str, name: str, location: str, sha256: str) -> None:
    with store.client() as client:
        from mlflow.entities import Dataset, DatasetInput, InputTag
        from mlflow.exceptions import MlflowException

        # MLflow's digest holds 36 characters, so the whole checksum goes into a tag.
        source_type, key = ("http", "url") if location.startswith("http") else ("local", "uri")
        dataset = Dataset(name, sha256[:32], source_type, json.dumps({key: location}))
        tags = [InputTag("mlflow.data.context", "training"), InputTag("sha256", sha256)]
        try:
            client.log_inputs(run_id, [DatasetInput(dataset, tags)])
        except MlflowException:
            # MLflow looks the data set up and then inserts it, and another job may come between.
            client.log_inputs(run_id, [DatasetInput(dataset, tags)])


def log_model(
    store: Store, run_id: str, folder: Path, loader_module: str, requirements: Sequence[str]
) -> None:
    """Log saved model files as a pyfunc model, found at `runs:/<run_id>/model`."""
    with store.client() as client:
        from mlflow import pyfunc
        from mlflow.entities import LoggedModelOutput
        from mlflow.models import Model

        experiment_id = client.get_run(run_id).info.experiment_id
        model_id = client.create_logged_model(experiment_id, "model", run_id).model_id
        with tempfile.TemporaryDirectory() as packaged:
            pyfunc.save_model(
                packaged,
                loader_module,
                str(folder),
                mlflow_model=Model(run_id=run_id, model_id=model_id),
                # Left to infer the requirements, MLflow takes seconds.
                pip_requirements=[f"{name}=={metadata.version(name)}" for name in requirements],
            )
            client.log_model_artifacts(model_id, packaged)
        client.finalize_logged_model(model_id, "READY")
        client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])


def log_folder(store: Store, run_id: str, folder: Path) -> str:
    """Log the folder's files as artifacts, and return the address of the run's artifacts."""
    with store.client() as client:
        client.log_artifacts(run_id, str(folder))
        return client.get_run(run_id).info.artifact_uri


def end(store: Store, run_id: str, status: str, tags: Mapping[str, str]) -> None:
    with store.client() as client:
        from mlflow.entities import RunTag

        client.log_batch(run_id, tags=[RunTag(*tag) for tag in _clipped(tags).items()])
        client.set_terminated(run_id, status)
    _open_runs.pop(run_id, None)


def end_abandoned(store: Store) -> None:
    """End the runs whose processes died without a chance to say so."""
    for process in liveness.dead_processes(store):
        for run in reading.search(store, f"tags.`{PROCESS}` = '{process}' AND status = 'RUNNING'"):
            end(store, run.run_id, "KILLED", {CAUSE: "Its process died."})


@atexit.register
def _end_orphans() -> None:
    """The recording process outlives a `kill -9` of its parent just long enough for this."""
    for run_id, store in list(_open_runs.items()):
        with contextlib.suppress(TrackingError):
            end(store, run_id, "KILLED", {CAUSE: "Its process died."})


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _clipped(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: value[:_MAX_TAG_LENGTH] for key, value in tags.items()}
