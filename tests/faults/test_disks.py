import shutil
import sqlite3
from contextlib import closing

from tests.support import ROOT, SMALL, one_message


def statuses(project):
    with closing(sqlite3.connect(project.folder / "mlruns" / "mlflow.db")) as database:
        return [
            status for (status,) in database.execute("SELECT status FROM runs ORDER BY start_time")
        ]


def test_a_full_disk_and_a_read_only_folder_harm_no_earlier_run(disk, tmp_path):
    project, remount = disk
    assert project.command("train", "task=neuron").returncode == 0
    (report,) = project.folder.rglob("report.html")
    page = report.read_bytes()

    remount(f"size={shutil.disk_usage(project.folder).used + 200_000}")
    message = one_message(project.command("train", "task=neuron", TMPDIR=str(tmp_path)))
    assert "space" in message or "full" in message
    kept = message.rstrip(".\n").partition("The finished results are in ")[2]
    assert (tmp_path / kept / "artifacts" / "report.html").read_bytes().endswith(b"</html>")

    remount("size=50m,ro")
    assert "read-only" in one_message(project.command("train", "task=neuron")).lower()
    assert "FINISHED" in project.command("runs").stdout

    remount("rw")
    assert project.command("train", "task=neuron").returncode == 0
    assert statuses(project) in (["FINISHED", ended, "FINISHED"] for ended in ("FAILED", "KILLED"))
    assert report.read_bytes() == page


def test_a_read_only_installation_and_cache(disk, project, tmp_path):
    site, remount = disk[0].folder, disk[1]
    shutil.copytree(
        ROOT / "src" / "labrun", site / "labrun", ignore=shutil.ignore_patterns("__pycache__")
    )
    for name in ("conf", "experiments"):
        shutil.copytree(ROOT / name, site / "labrun" / name)
    remount("ro")
    settings = {
        "PYTHONPATH": str(site),
        "LABRUN_CACHE": str(site / "cache"),
        "XDG_CACHE_HOME": str(tmp_path),
    }
    done = project.command("train", *SMALL, **settings)
    assert done.returncode == 0, done.stderr
    assert list((tmp_path / "numba").rglob("*.nbi"))


def test_a_corrupt_store_is_named_and_left_alone(fresh_project):
    database = fresh_project.write("mlruns/mlflow.db", "not a database" * 100)
    assert str(database.parent) in one_message(fresh_project.command("train", "task=neuron"))
    assert database.read_text() == "not a database" * 100
