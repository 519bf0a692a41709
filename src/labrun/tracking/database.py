"""The SQLite file in `./mlruns`. Migrations run on a draft, as MLflow cannot open half of one."""

import re
import shutil
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path, PurePath

from labrun.errors import TrackingError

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


def migrate(file: Path) -> None:
    """Create the database, or back it up and bring it to this MLflow's schema."""
    import mlflow

    checked = file.with_name(".schema")  # the MLflow release and the schema that last went together
    if not file.exists():
        draft, whole = _migrated_draft(file), file.with_suffix(".ready")
        shutil.copyfile(draft, whole)  # MLflow holds the draft open, so Windows cannot rename it
        whole.replace(file)
    elif checked.exists() and checked.read_text() == f"{mlflow.__version__} {_schema(file)}":
        return
    else:
        draft = _upgrade(file)
    with suppress(OSError):
        checked.write_text(f"{mlflow.__version__} {_schema(file)}")
        draft.unlink()


def _upgrade(file: Path) -> Path:
    before = _schema(file)
    try:
        draft = _migrated_draft(file)
    except Exception as error:
        raise TrackingError(
            f"Cannot migrate {file} to this MLflow, so it is unchanged ({error}). "
            "If a newer MLflow wrote it, install that one."
        ) from None
    if _schema(draft) != before:
        backup = file.with_name(f"mlflow-backup-{time.strftime('%Y%m%d-%H%M%S')}.db")
        _copy(file, backup)
        _copy(draft, file)
        print(f"Migrated the store to this MLflow. Its backup is {backup}.", file=sys.stderr)
    return draft


def _schema(file: Path) -> str:
    with closing(sqlite3.connect(file, timeout=60)) as database:
        return database.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def _migrated_draft(file: Path) -> Path:
    from mlflow.db import commands

    draft = file.with_suffix(".new")
    for leftover in file.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    if file.exists():
        _copy(file, draft)
    commands.main(["upgrade", uri(draft)], standalone_mode=False)  # `mlflow db upgrade`
    return draft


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
