"""Finding and opening the MLflow store."""

from __future__ import annotations

import contextlib
import functools
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlparse
from urllib.request import url2pathname

from labrun.errors import LabrunError, TrackingError, redact

if TYPE_CHECKING:
    from mlflow import MlflowClient

# MLflow reports usage and fetches a model catalogue unless told not to.
OFFLINE = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
}
_QUIET = {
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the address may hold a password
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # MLflow's own 7 take minutes to give up
}
# Without it, the UI opens on its pages for language models.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}
_ARTIFACT_PATH_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
}


@dataclass(frozen=True, repr=False)
class Store:
    """`./mlruns`, or the store at MLFLOW_TRACKING_URI."""

    folder: Path
    address: str | None

    @classmethod
    def current(cls) -> Store:
        return cls(Path("mlruns").resolve(), os.environ.get("MLFLOW_TRACKING_URI") or None)

    def __repr__(self) -> str:
        return redact(self.address or str(self.folder))

    @property
    def database(self) -> Path:
        return self.folder / "mlflow.db"

    @property
    def uri(self) -> str:
        return self.address or _sqlite_uri(self.database)

    @property
    def artifact_root(self) -> str | None:
        return None if self.address else (self.folder / "artifacts").as_uri()

    @contextlib.contextmanager
    def client(self) -> Iterator[MlflowClient]:
        """Lend a client, and turn whatever goes wrong with it into a TrackingError."""
        try:
            yield _open(self)
        except LabrunError:
            raise
        except Exception as error:
            cause = redact(str(error).strip().partition("\n")[0])
            raise TrackingError(f"Cannot use the MLflow store at {self}: {cause}") from None

    def experiment_id(self, name: str) -> str:
        """Return the experiment's id, creating it if need be."""
        from_mlflow = self._find_experiment(name)
        if from_mlflow is not None:
            return from_mlflow
        with self.client() as client:
            try:
                return client.create_experiment(name, self.artifact_root, _EXPERIMENT_TAGS)
            except Exception:
                if (created_meanwhile := self._find_experiment(name)) is None:
                    raise
                return created_meanwhile

    def _find_experiment(self, name: str) -> str | None:
        with self.client() as client:
            experiment = client.get_experiment_by_name(name)
            if experiment is None:
                return None
            identifier = experiment.experiment_id
            if experiment.lifecycle_stage == "active":
                return identifier
            # A deleted experiment keeps its name taken, and only an active one can be renamed.
            client.restore_experiment(identifier)
            client.rename_experiment(identifier, f"{name} (deleted, {identifier})")
            client.delete_experiment(identifier)
            return None


@functools.cache
def _open(store: Store) -> MlflowClient:
    os.environ.update({**_QUIET, **os.environ, **OFFLINE})
    import mlflow
    from filelock import FileLock

    is_archived = store.database.exists() and not os.access(store.folder, os.W_OK)
    if not store.address and not is_archived:
        store.folder.mkdir(exist_ok=True)
        with FileLock(store.folder / ".lock"):
            if not store.database.exists():
                _create_database(store)
            _follow_move(store)
    return mlflow.MlflowClient(store.uri)


def _create_database(store: Store) -> None:
    """Migrate under another name, since MLflow cannot open a half-migrated database."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    draft = store.database.with_suffix(".new")
    for leftover in store.folder.glob(f"{draft.name}*"):
        leftover.unlink()
    SqlAlchemyStore(_sqlite_uri(draft), store.artifact_root).engine.dispose()
    draft.replace(store.database)


def _follow_move(store: Store) -> None:
    """MLflow stores absolute artifact paths; mend them if the project folder has moved."""
    with contextlib.closing(sqlite3.connect(store.database, timeout=60)) as database, database:
        former_roots = database.execute(
            "SELECT DISTINCT artifact_location FROM experiments "
            "WHERE artifact_location LIKE 'file:%/mlruns/artifacts' AND artifact_location != ?",
            [store.artifact_root],
        ).fetchall()
        for (former,) in former_roots:
            for table, column in _ARTIFACT_PATH_COLUMNS.items():
                database.execute(
                    f"UPDATE {table} SET {column} = replace({column}, ?, ?)",
                    [former, store.artifact_root],
                )


def readable(artifact_address: str) -> str:
    """Return a local address as a path, and any other without its password."""
    parts = urlparse(artifact_address)
    return url2pathname(parts.path) if parts.scheme == "file" else redact(artifact_address)


def _sqlite_uri(file: Path) -> str:
    return f"sqlite:///{file.as_posix()}"
