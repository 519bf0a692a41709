"""The SQLite file in `./mlruns`. Migrations run on a draft, as MLflow cannot open half of one."""

import importlib
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path, PurePath

from labrun.errors import TrackingError

# Migrating takes seconds, and most runs go on to need these.
_LOADED_MEANWHILE = (
    "mlflow",
    "sqlalchemy.orm",
    "alembic",
    "matplotlib.figure",
    "sklearn.ensemble",
    "numba",
)
_ARTIFACT_PATHS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def artifact_root(file: PurePath) -> str:
    """MLflow takes the `file://server/share` of a network drive for a remote address."""
    return re.sub("^file://(?!/)", "file:////", (file.parent / "artifacts").as_uri())


def uri(file: PurePath) -> str:
    return "sqlite:///" + file.as_posix().replace("%", "%25").replace("?", "%3F")


def migrate(file: Path) -> bool:
    """Create the database, or back it up and update its schema. Return whether it is new."""
    checked = file.with_name(".schema")  # the MLflow release and the schema that last went together
    release, schema = metadata.version("mlflow"), _schema(file) if file.exists() else None
    if checked.exists() and checked.read_text() == f"{release} {schema}":
        return False
    drafts = file.with_suffix(".new")
    with suppress(OSError):
        shutil.rmtree(drafts) if drafts.is_dir() else drafts.unlink()
    drafts.mkdir(exist_ok=True)
    draft = drafts / f"{os.getpid()}.db"
    try:
        if schema:
            _copy(file, draft)
        if failure := _upgrade(draft):
            raise TrackingError(
                f"Cannot migrate {file} to this MLflow, so it is unchanged ({failure}). "
                "If a newer MLflow wrote it, install that one."
                if schema
                else f"Cannot create the MLflow store {file}: {failure}"
            )
        if not schema:
            draft.replace(file)
        elif _schema(draft) != schema:
            backup = file.with_name(f"mlflow-backup-{time.strftime('%Y%m%d-%H%M%S')}.db")
            _copy(file, backup)
            _copy(draft, file)
            print(f"Migrated the store to this MLflow. Its backup is {backup}.", file=sys.stderr)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    with suppress(OSError):
        checked.write_text(f"{release} {_schema(file)}")
    return schema is None


def _upgrade(file: Path) -> str:
    """Run `mlflow db upgrade`, and return why it failed, if it did."""
    command = [sys.executable, "-P", "-c", "from mlflow.db import commands; commands()"]
    with ThreadPoolExecutor(1) as waiter:
        upgrading = waiter.submit(
            subprocess.run, [*command, "upgrade", uri(file)], capture_output=True, text=True
        )
        for library in _LOADED_MEANWHILE:
            if not upgrading.done():
                importlib.import_module(library)
    done = upgrading.result()
    errors = re.findall(r"^\S*(?:Error|Exception): (.+)", done.stderr, re.MULTILINE)
    return [f"exit status {done.returncode}", *errors][-1] if done.returncode else ""


def _schema(file: Path) -> str:
    with closing(sqlite3.connect(file, timeout=60)) as database:
        return database.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def follow_move(file: Path) -> None:
    """MLflow stores absolute artifact paths, and has no call to mend them after a move."""
    root = artifact_root(file)
    with closing(sqlite3.connect(file, timeout=60)) as database, database:
        database.execute(  # MLflow's own first experiment
            "UPDATE experiments SET artifact_location = ? "
            "WHERE experiment_id = 0 AND artifact_location LIKE '%mlruns_0'",
            [root],
        )
        former_roots = database.execute(
            "SELECT DISTINCT artifact_location FROM experiments WHERE artifact_location != ? AND "
            "artifact_location LIKE 'file:%/mlruns/artifacts'",
            [root],
        ).fetchall()
        for (former,) in former_roots:
            for table, column in _ARTIFACT_PATHS:
                database.execute(
                    f"UPDATE {table} SET {column} = replace({column}, ?, ?)", [former, root]
                )
