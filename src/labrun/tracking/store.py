"""Finding and opening the MLflow store."""

from __future__ import annotations

import contextlib
import functools
import getpass
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlparse
from urllib.request import url2pathname

from labrun import paths
from labrun.errors import LabrunError, TrackingError, redact
from labrun.tracking import database

if TYPE_CHECKING:
    from mlflow import MlflowClient

FRAMES = "mlruns/data"
"""Where the DataFrames that were passed as `data=` are kept."""

_QUIET = {
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",  # the address may hold a password
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # MLflow's own 7 take minutes to give up
}
# Without it, the UI opens on its pages for language models.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


@dataclass(frozen=True, repr=False)
class Store:
    """`./mlruns`, or the store at MLFLOW_TRACKING_URI."""

    folder: Path
    address: str | None

    @classmethod
    def current(cls) -> Store:
        local = cls(paths.absolute("mlruns").resolve(), None)
        address = os.environ.get("MLFLOW_TRACKING_URI") or local.uri
        if address.startswith("sqlite:///"):
            file, mark, options = address.removeprefix("sqlite:///").partition("?")
            address = database.uri(paths.absolute(unquote(file)).resolve()) + mark + options
        return local if address == local.uri else cls(local.folder, address)

    def __repr__(self) -> str:
        return redact(self.address or str(self.folder))

    @property
    def database(self) -> Path:
        return self.folder / "mlflow.db"

    @property
    def uri(self) -> str:
        return self.address or database.uri(self.database)

    @property
    def login(self) -> str:
        """The user's name on the server, or else on this machine."""
        name = os.environ.get("MLFLOW_TRACKING_USERNAME")
        if self.uri.startswith("http"):
            name = name or urlparse(self.uri).username
        with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
            return name or getpass.getuser()
        return "unknown"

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
        """Find or create the experiment. A deleted one keeps its name, and `name (2)` follows."""
        artifacts = None if self.address else database.artifact_root(self.database)
        # Elsewhere, MLflow puts a new experiment's artifacts below the current folder.
        with self.client() as client, contextlib.chdir(paths.launch_folder()):
            names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
            while True:
                numbered = next(names)
                if not (found := client.get_experiment_by_name(numbered)):
                    try:
                        return client.create_experiment(numbered, artifacts, _EXPERIMENT_TAGS)
                    except Exception:
                        if not (found := client.get_experiment_by_name(numbered)):
                            raise  # or else another command came first
                if found.lifecycle_stage == "active":
                    return found.experiment_id


@functools.cache
def _open(store: Store) -> MlflowClient:
    os.environ.update({**_QUIET, **os.environ})
    from filelock import FileLock

    is_archived = store.database.exists() and not os.access(store.folder, os.W_OK)
    if not store.address and not is_archived:
        store.folder.mkdir(exist_ok=True)
        with FileLock(store.folder / ".lock"):
            if database.migrate(store.database):
                _connect(store)  # the first client adds the experiment Default
            database.follow_move(store.database)
    return _connect(store)


def _connect(store: Store) -> MlflowClient:
    from mlflow import MlflowClient

    with contextlib.chdir(store.folder.parent):  # MLflow's default artifact folder is relative
        return MlflowClient(store.uri)


def readable(artifact_address: str) -> str:
    """Return a local address as a path, and any other without its password."""
    parts = urlparse(artifact_address)
    return url2pathname(parts.path) if parts.scheme == "file" else redact(artifact_address)
