"""The writes that make up a run."""

import json
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from labrun.errors import TrackingError
from labrun.tracking import liveness, reading
from labrun.tracking.store import Store
from labrun.tracking.tags import CAUSE, PARENT, PROCESS

Step = tuple[int, Mapping[str, float]]

_MAX_KEY_LENGTH = 250
_MAX_PARAM_LENGTH = 6000
_MAX_TAG_LENGTH = 5000


@contextmanager
def active_run(
    store: Store, experiment_id: str, name: str, tags: Mapping[str, str]
) -> Iterator[str]:
    """Start a run as MLflow's active one, and afterwards give the caller's own state back."""
    import mlflow

    tags = _clipped({**tags, **liveness.claim(store)})
    with _fluent_store(store, experiment_id):
        with store.client() as client:
            callers = mlflow.active_run()
            run = mlflow.start_run(None, experiment_id, name[:250], bool(callers), tags=tags)
            run_id = run.info.run_id
            if callers:  # it may be in another store
                client.delete_tag(run_id, PARENT)
                tag(store, run_id, tags)
        try:
            yield run_id
        finally:
            # The task may have left runs open, or ended this one. `end` sets the true status.
            while (latest := mlflow.active_run()) and latest is not callers:
                with suppress(TrackingError), store.client():
                    mlflow.end_run("RUNNING" if latest is run else "FINISHED")


@contextmanager
def _fluent_store(store: Store, experiment_id: str) -> Iterator[None]:
    import mlflow

    with store.client() as client:
        experiment = client.get_experiment(experiment_id).name
    names = (
        "MLFLOW_RUN_ID",
        "MLFLOW_EXPERIMENT_ID",
        "MLFLOW_EXPERIMENT_NAME",
        "MLFLOW_TRACKING_URI",
    )
    uri = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
    variables = {name: os.environ.pop(name) for name in names if name in os.environ}
    mlflow.set_tracking_uri(store.uri)
    # A sweep's workers, and any run that the task starts, then go to the same place.
    os.environ.update(MLFLOW_TRACKING_URI=store.uri, MLFLOW_EXPERIMENT_NAME=experiment)
    try:
        yield
    finally:
        is_from_variable = uri == variables.get("MLFLOW_TRACKING_URI")
        mlflow.set_tracking_uri(None if is_from_variable else uri)  # type: ignore[arg-type]
        for name in names:
            os.environ.pop(name, None)
        os.environ.update(variables)


def reopen(store: Store, run_id: str, tags: Mapping[str, str]) -> None:
    tag(store, run_id, {**tags, **liveness.claim(store), CAUSE: ""})
    with store.client() as client:
        client.update_run(run_id, "RUNNING")
        client.delete_tag(run_id, CAUSE)


def tag(store: Store, run_id: str, tags: Mapping[str, str]) -> None:
    with store.client() as client:
        from mlflow.entities import RunTag

        client.log_batch(run_id, tags=[RunTag(*pair) for pair in _clipped(tags).items()])


def log_params(store: Store, run_id: str, params: Mapping[str, Any]) -> None:
    with store.client() as client:
        from mlflow.entities import Param

        client.log_batch(run_id, params=[Param(*pair) for pair in as_texts(params).items()])


def as_texts(params: Mapping[str, Any]) -> dict[str, str]:
    return {
        valid_key(key): (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )[:_MAX_PARAM_LENGTH]
        for key, value in params.items()
    }


def log_steps(store: Store, run_id: str, steps: Sequence[Step], **links: str) -> None:
    """`links` are the `model_id`, `dataset_name` and `dataset_digest` that the metrics are of."""
    with store.client() as client:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        metrics = [
            Metric(valid_key(key), float(value), now, step, **links)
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


def log_folder(store: Store, run_id: str, folder: Path, artifact_path: str | None = None) -> None:
    with store.client() as client:
        client.log_artifacts(run_id, str(folder), artifact_path)


def end(store: Store, run_id: str, status: str, tags: Mapping[str, str]) -> None:
    tag(store, run_id, tags)
    with store.client() as client:
        client.set_terminated(run_id, status)


def end_abandoned(store: Store) -> None:
    """End the runs whose processes died without a chance to say so."""
    for process in liveness.dead_processes(store):
        for run in reading.search(store, f"tags.`{PROCESS}` = '{process}' AND status = 'RUNNING'"):
            end(store, run.run_id, "KILLED", {CAUSE: "Its process died."})


def valid_key(key: str) -> str:
    """Replace what MLflow refuses in a name: most punctuation, and what looks like a path."""
    return re.sub(r"[^\w./ -]|^[./]|/$|(?<=/)[./]", "_", key)[:_MAX_KEY_LENGTH]


def _clipped(tags: Mapping[str, str]) -> dict[str, str]:
    return {valid_key(key): value[:_MAX_TAG_LENGTH] for key, value in tags.items()}
