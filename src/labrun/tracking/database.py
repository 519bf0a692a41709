"""The SQLite file in `./mlruns`. Migrations run on a draft, as MLflow cannot open half of one."""

import shutil
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from labrun.errors import TrackingError

_ARTIFACT_PATHS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def uri(file: Path) -> str:
    return "sqlite:///" + file.as_posix().replace("%", "%25").replace("?", "%3F")


def create(file: Path) -> None:
    whole = file.with_suffix(".ready")
    shutil.copyfile(draft := _migrated_draft(file), whole)  # Windows cannot rename an open file
    whole.replace(file)
    with suppress(OSError):
        draft.unlink()


def upgrade(file: Path) -> None:
    """Bring a store that an older MLflow wrote up to date, and keep a backup."""
    try:
        draft = _migrated_draft(file)
    except Exception as error:
        raise TrackingError(
            f"Cannot migrate {file} to this MLflow, so it is unchanged ({error}). "
            "If a newer MLflow wrote it, install that one."
        ) from None
    backup = file.with_name(f"mlflow-backup-{time.strftime('%Y%m%d-%H%M%S')}.db")
    _copy(file, backup)
    _copy(draft, file)
    with suppress(OSError):
        draft.unlink()
    print(f"Migrated the store to this version of MLflow. Its backup is {backup}.", file=sys.stderr)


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
    root = (file.parent / "artifacts").as_uri()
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
