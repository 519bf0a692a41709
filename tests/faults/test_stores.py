import socket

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


def test_a_deleted_experiment_is_started_afresh(project):
    old = labrun.run(*SMALL, "tracking.experiment=deleted")
    project.client.delete_experiment(project.client.get_run(old.run_id).info.experiment_id)
    new = labrun.run(*SMALL, "tracking.experiment=deleted")
    assert [run.info.run_id for run in project.runs("deleted")] == [new.run_id]


def test_a_moved_project_keeps_its_runs_and_an_exported_run_id_is_ignored(tmp_path, monkeypatch):
    before, after = Project(tmp_path / "before"), Project(tmp_path / "after")
    before.folder.mkdir()
    old = before.run(*SMALL)
    before.folder.rename(after.folder)
    monkeypatch.setenv("MLFLOW_RUN_ID", old.run_id)
    new = after.run(*SMALL, "seed=1")
    assert not before.folder.exists()
    assert after.client.get_run(old.run_id).data.params["seed"] == "0"
    for run in (old, new):
        assert (after.artifacts(run.run_id) / "report.html").exists()
        assert len(after.load_model(run.run_id).predict(["NaCl"])) == 1


def test_results_are_kept_when_the_store_fails_at_the_end(fresh_project):
    fresh_project.write("mlruns/artifacts", "a file where the folder should be")
    with pytest.raises(labrun.LabrunError, match="The finished results are in"):
        labrun.run("task=neuron")
    assert len(list(fresh_project.folder.glob("labrun-unsaved-*/artifacts/report.html"))) == 1
    assert [run.info.status for run in fresh_project.runs()] == ["FAILED"]
