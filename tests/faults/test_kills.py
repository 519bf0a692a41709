"""kill -9 of every process of a command, which leaves none to record it."""

import hashlib
import http.server
import random
import threading
import time

import pytest

import labrun
from tests.support import SMALL, kill_all, wait_for

DIE_BEFORE_RENAMING = """
import os, signal, sys
def die(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".npz"):
        os.truncate(arguments[0], 1000)
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
"""


def statuses(project):
    return {run.info.run_id: run.info.status for run in project.runs()}


def test_runs_killed_at_seeded_moments(fresh_project):
    project, moments = fresh_project, random.Random(0)
    first = project.start("train", *SMALL)
    wait_for((project.folder / "mlruns" / "mlflow.new").exists)  # in the midst of the migrations
    kill_all(first)
    earlier = project.run(*SMALL)
    for count in range(2, 5):
        process = project.start("train", *SMALL)
        wait_for(lambda count=count: len(project.runs()) == count)
        time.sleep(moments.uniform(0, 0.8 * (count - 2)))
        kill_all(process)
    listed = project.command("runs")
    assert "KILLED" in listed.stdout and "RUNNING" not in listed.stdout
    assert statuses(project)[earlier.run_id] == "FINISHED"
    assert len(project.load_model(earlier.run_id).predict(["NaCl"])) == 1
    assert project.run(*SMALL).metrics == earlier.metrics


def test_a_sweep_killed_at_seeded_moments_finishes_each_job_once(fresh_project):
    project, moments = fresh_project, random.Random(1)
    overrides = ["task=neuron", "seed=range(0,10)"]
    for count in (2, 6):
        process = project.start("train", "-m", *overrides)
        wait_for(lambda count=count: len(project.runs()) >= count)
        time.sleep(moments.uniform(0, 0.5))
        kill_all(process)
    parent = labrun.sweep(*overrides)
    finished = [run for run in project.runs() if run.info.status == "FINISHED"]
    assert sorted(
        run.data.params["seed"] for run in finished if run.info.run_id != parent.run_id
    ) == list("0123456789")
    assert set(statuses(project).values()) <= {"FINISHED", "KILLED"}


def test_a_cache_that_is_half_written_or_corrupt_is_computed_again(project, tmp_path, monkeypatch):
    monkeypatch.setenv("LABRUN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "sitecustomize.py").write_text(DIE_BEFORE_RENAMING)
    killed = project.command("train", *SMALL, PYTHONPATH=str(tmp_path))
    assert killed.returncode == -9
    expected = project.run(*SMALL).metrics
    (entry,) = (tmp_path / "cache" / "features").glob("[!.]*.npz")
    whole = entry.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole[:5000] + bytes(5000) + whole[10_000:]):
        entry.write_bytes(damaged)
        assert project.run(*SMALL).metrics == expected


@pytest.fixture
def stalling_server():
    """Sends half of a table and stalls, until it is released."""
    content = b"Components,Tc\n" + b"".join(b"Nb%dSn,%d\n" % (n, n % 17) for n in range(1, 3000))
    begun, released = threading.Event(), threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content if released.is_set() else content[: len(content) // 2])
            begun.set()
            released.wait(60)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        overrides = [
            f"dataset.url=http://127.0.0.1:{server.server_port}/t.csv", "dataset.file=t.csv",
            f"dataset.sha256={hashlib.sha256(content).hexdigest()}", *SMALL[1:],
        ]  # fmt: skip
        yield overrides, begun, released
        released.set()
        server.shutdown()


def test_a_download_that_was_killed_is_started_again(project, stalling_server):
    overrides, begun, released = stalling_server
    process = project.start("train", *overrides)
    assert begun.wait(60)
    kill_all(process)
    released.set()
    assert project.run(*overrides).metrics["data/rows"] == 2999
