"""A run's model in MLflow: logging, registering and fetching it."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from labrun.errors import TrackingError
from labrun.result import Model
from labrun.tracking import writing
from labrun.tracking.reading import StoredRun
from labrun.tracking.store import Store, readable


def package(model: Model, folder: Path) -> None:
    """Write the model to the folder in MLflow's pyfunc format."""
    from mlflow import pyfunc
    from mlflow.models import ModelSignature, infer_signature

    files = folder.with_name("files")
    files.mkdir()
    model.save(files)
    example = model.input_example()
    outputs = None if example is None else infer_signature(None, model.predict(example)).outputs
    names = ("labrun", *model.requirements)
    pyfunc.save_model(
        str(folder),
        model.loader_module,
        str(files),
        signature=ModelSignature(_input_schema(example), outputs),
        input_example=["picture.png"] if example is None else example,
        # Left to infer the requirements, MLflow takes seconds.
        pip_requirements=[f"{name}=={metadata.version(name)}" for name in names],
    )
    shutil.rmtree(files)


def _input_schema(example: Any) -> Any:
    """MLflow refuses what the schema leaves out, so it admits all that the model reads."""
    from mlflow.types import ColSpec, Schema
    from mlflow.types.schema import AnyType

    if example is None:
        return Schema([ColSpec("string")])  # the paths of files
    if len(example.columns) > 1:
        # A number may come as a whole number, or as text with its unit.
        return Schema([ColSpec(AnyType(), name) for name in example.columns])
    # A bare list arrives as the column 0.
    is_text = example.dtypes.iloc[0] == "object"
    names: Any = dict.fromkeys([0, *example.columns, *["formula"] * is_text])
    return Schema([ColSpec("string" if is_text else AnyType(), n, required=False) for n in names])


def log(store: Store, run_id: str, folder: Path, name: str, params: Mapping[str, Any]) -> str:
    """Log a packaged model, and return its id."""
    with store.client() as client:
        from mlflow.entities import LoggedModelOutput
        from mlflow.models import Model as Description

        run = client.get_run(run_id).info
        logged = client.create_logged_model(
            run.experiment_id, name, run_id, params=writing.as_texts(params)
        )
        description = Description.load(folder)
        description.run_id, description.model_id = run_id, logged.model_id
        description.save(folder / "MLmodel")
        client.log_model_artifacts(logged.model_id, str(folder))
        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])

    # `runs:/<id>/model` finds only a model of that name, or else this folder of the run.
    with suppress(OSError):
        if run.artifact_uri.startswith("file:"):  # hard links take no more room
            ours, theirs = readable(logged.artifact_location), readable(run.artifact_uri)
            shutil.copytree(ours, Path(theirs, "model"), copy_function=os.link)
            return logged.model_id
    writing.log_folder(store, run_id, folder, "model")
    return logged.model_id


def register(store: Store, run_id: str, model_id: str, name: str) -> str:
    """Return the address of the new version."""
    with store.client() as client:
        from mlflow.exceptions import MlflowException

        with suppress(MlflowException):  # it exists, or the next call will say what is wrong
            client.create_registered_model(name)
        version = client.create_model_version(
            name, f"models:/{model_id}", run_id, model_id=model_id
        )
    return f"models:/{name}/{version.version}"


def download(store: Store, run: StoredRun, folder: Path) -> tuple[str, Path]:
    """Fetch a run's model. Return the name of its loader module, and the folder to load from."""
    with store.client() as client:
        from mlflow.artifacts import download_artifacts
        from mlflow.models import Model as Description

        outputs = client.get_run(run.run_id).outputs
        if not outputs or not outputs.model_outputs:
            raise TrackingError(f"{run.name} ({run.status}) has no model. See `labrun runs`.")
        # Ours is the last, if the task has logged others.
        logged = (client.get_logged_model(output.model_id) for output in outputs.model_outputs)
        address = max(logged, key=lambda model: model.creation_timestamp).artifact_location
        local = Path(download_artifacts(address, dst_path=str(folder), tracking_uri=store.uri))
        flavor = Description.load(local).flavors["python_function"]
        return flavor["loader_module"], local / flavor.get("data", "")
