import socket
import sqlite3
from contextlib import closing

import pytest

import labrun
from labrun.tracking.store import Store
from labrun.tracking.ui import start_server
from tests.support import SMALL, Project, free_port, kill_all, one_message, wait_for

WAITING_TASK = """
import pathlib, time
from dataclasses import dataclass
from labrun.result import Result
from labrun.tasks.base import Task

@dataclass(frozen=True)
class Waiting(Task):
    def run(self, progress):
        pathlib.Path(f"started-{self.seed}").touch()
        while pathlib.Path("hold").exists():
            time.sleep(0.05)
        return Result("Hours of work", {"test/answer": 42})
"""


def environment(port):
    return {
        "MLFLOW_TRACKING_URI": f"http://ada:hunter2@127.0.0.1:{port}",
        "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    }


@pytest.fixture
def server(fresh_project):
    port, store = free_port(), Store.current()
    store.experiment_id("other")

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with start_server(store, port) as process:
        wait_for(is_up, 120)
        yield process, environment(port)
        kill_all(process)


def test_a_server_that_is_down_is_named_without_its_password(fresh_project):
    done = fresh_project.command("train", "task=neuron", **environment(free_port()))
    assert one_message(done).startswith("Error: Cannot use the MLflow store at http://ada:***@127")
    assert "hunter2" not in done.stdout + done.stderr


def test_a_server_that_goes_away_loses_no_result_and_no_password_is_kept(fresh_project, server):
    project, (process, settings) = fresh_project, server
    project.write("waiting.py", WAITING_TASK)
    project.write("conf/task/waiting.yaml", "# @package _global_\n_target_: waiting.Waiting\n")
    finished = project.command("train", "task=neuron", **settings)
    assert finished.returncode == 0, finished.stderr

    hold = project.write("hold", "")
    commands = [
        project.start("train", *words, **settings)
        for words in (["task=waiting", "seed=1"], ["-m", "task=waiting", "seed=2"])
    ]
    wait_for(lambda: len(list(project.folder.glob("started-*"))) == 2 and len(project.runs()) == 4)
    wait_for(lambda: all(run.data.params for run in project.runs()))
    kill_all(process)
    hold.unlink()
    said = [finished.stdout, finished.stderr]
    for command in commands:
        said += command.communicate(timeout=120)
        assert command.returncode == 1 and "The finished results are in" in said[-1]
        assert "Traceback" not in said[-1]
    kept = [file.read_text() for file in project.folder.glob("labrun-unsaved-*/metrics.json")]
    assert len(kept) == 2 and all('"test/answer": 42' in text for text in kept)

    files = [file for file in project.folder.rglob("*") if file.is_file()]
    assert len([file for file in files if file.name == "report.html"]) == 3
    assert not [file for file in files if b"hunter2" in file.read_bytes()]
    assert "hunter2" not in "".join(said)


def test_eight_commands_at_once_on_a_fresh_store(fresh_project):
    lone, sweep = (
        [["task=neuron", f"seed={seed}"] for seed in range(6)],
        ["-m", "task=neuron", "seed=9"],
    )
    processes = [fresh_project.start("train", *command) for command in [*lone, sweep, sweep]]
    assert [(p.communicate(timeout=300)[1], p.returncode) for p in processes] == [("", 0)] * 8
    assert [run.info.status for run in fresh_project.runs()] == ["FINISHED"] * 8


def test_a_deleted_experiment_stays_deleted(project):
    old = labrun.run("task=neuron", "tracking.experiment=deleted")
    project.client.delete_experiment(project.client.get_run(old.run_id).info.experiment_id)
    new = labrun.run("task=neuron", "tracking.experiment=deleted")
    assert project.client.get_experiment_by_name("deleted").lifecycle_stage == "deleted"
    assert [run.info.run_id for run in project.runs("deleted (2)")] == [new.run_id]


def test_a_store_of_an_older_mlflow_is_backed_up_and_migrated(fresh_project):
    old = fresh_project.run("task=neuron")
    file = fresh_project.folder / "mlruns" / "mlflow.db"
    step_back(file)
    done = fresh_project.command("runs")
    assert old.run_id[:8] in done.stdout and "Its backup is" in done.stderr
    (backup,) = file.parent.glob("mlflow-backup-*.db")
    assert schema_of(backup) != schema_of(file)

    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = 'from_the_future'")
    assert "If a newer MLflow wrote it" in one_message(fresh_project.command("runs"))
    assert schema_of(file) == "from_the_future"


def step_back(file):
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config

    command.downgrade(_get_alembic_config(f"sqlite:///{file}"), "-1")


def schema_of(file):
    with closing(sqlite3.connect(file)) as database:
        return database.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def test_two_people_on_one_server_keep_their_own_sweeps_and_campaigns(fresh_project, monkeypatch):
    fresh_project.write("sheet.csv", "x,y\n1.5,1\n2.5,3\n3.5,2\n4.5,\n")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{fresh_project.folder}/shared.db")

    def as_user(name, *overrides):
        monkeypatch.setenv("LOGNAME", name)
        parent = labrun.sweep("task=neuron", "seed=1", *overrides)
        run = labrun.run("task=suggest", "dataset.path=sheet.csv", "dataset.target=y", *overrides)
        return parent.run_id, run.run_id, run.result.tags.get("campaign.previous_run")

    ada, bo, guest = as_user("ada"), as_user("bo"), as_user("bo", "tracking.user=ada")
    assert bo[0] != ada[0] and bo[2] is None
    assert (guest[0], guest[2]) == ada[:2]


@pytest.mark.parametrize("name", ["my%20runs", "what now? #1"])
def test_a_folder_may_have_any_name(tmp_path, name):
    project = Project(tmp_path / name)
    project.folder.mkdir()
    done = project.command("train", *SMALL)
    assert done.returncode == 0, done.stderr
    (report,) = project.folder.rglob("report.html")
    assert str(report) in done.stdout and list(tmp_path.iterdir()) == [project.folder]
    project.write("new.csv", "formula\nNaCl\n")
    assert project.command("predict", report.parts[-3], "new.csv").returncode == 0


def test_a_moved_project_keeps_its_runs_and_an_exported_run_id_is_ignored(tmp_path, monkeypatch):
    before, after = Project(tmp_path / "before"), Project(tmp_path / "after")
    before.folder.mkdir()
    old = before.run(*SMALL, "tracking.register=kept")
    before.folder.rename(after.folder)
    monkeypatch.setenv("MLFLOW_RUN_ID", old.run_id)
    new = after.run(*SMALL, "seed=1")
    assert not before.folder.exists()
    assert after.client.get_run(old.run_id).data.params["seed"] == "0"
    for run in (old, new):
        assert (after.artifacts(run.run_id) / "report.html").exists()
        assert len(after.load_model(run.run_id).predict(["NaCl"])) == 1
    assert len(after.load_model("models:/kept/1").predict(["NaCl"])) == 1


def test_results_are_kept_when_the_store_fails_at_the_end(fresh_project):
    fresh_project.write("mlruns/artifacts", "a file where the folder should be")
    with pytest.raises(labrun.LabrunError, match="The finished results are in"):
        labrun.run("task=neuron")
    assert len(list(fresh_project.folder.glob("labrun-unsaved-*/artifacts/report.html"))) == 1
    assert [run.info.status for run in fresh_project.runs()] == ["FAILED"]
