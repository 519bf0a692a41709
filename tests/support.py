import contextlib
import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import psutil
import pytest

import labrun
from labrun.config.composing import compose
from labrun.progress import Progress

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "tests" / "reference"
LABRUN = [sys.executable, "-c", "from labrun.cli import main; main()"]
SMALL = ["dataset=enthalpies", "dataset.n_rows=60", "model.n_estimators=3"]


def unavailable(reason):
    """Skip, except where the whole suite has to run."""
    (pytest.fail if os.environ.get("LABRUN_NO_SKIPS") else pytest.skip)(reason)


def result_of(*overrides):
    """Run a task without recording it."""
    return compose(overrides).task.run(Progress())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return outcome


def kill_all(process):
    """Stop every process of a command first, so that none has time to record the others' end."""
    with contextlib.suppress(psutil.NoSuchProcess):
        family = [psutil.Process(process.pid)]
        family += family[0].children(recursive=True)
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    action(member)
    process.wait()


def one_message(done):
    """Return what a command that failed had to say."""
    assert done.returncode in (1, 2) and re.fullmatch(r"Error: .+\n", done.stderr), done.stderr
    return done.stderr


@dataclass
class Project:
    """A user's folder."""

    folder: Path

    @property
    def uri(self):
        return f"sqlite:///{self.folder}/mlruns/mlflow.db"

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    def run(self, *overrides):
        with contextlib.chdir(self.folder):
            return labrun.run(*overrides)

    def command(self, *arguments, **environment):
        process = self.start(*arguments, **environment)
        stdout, stderr = process.communicate(timeout=240)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [*LABRUN, *arguments],
            cwd=self.folder,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def runs(self, experiment="labrun", where=""):
        if not (self.folder / "mlruns" / "mlflow.db").exists():
            return []
        found = self.client.get_experiment_by_name(experiment)
        return self.client.search_runs([found.experiment_id], where) if found else []

    def artifacts(self, run_id):
        return Path(url2pathname(urlparse(self.client.get_run(run_id).info.artifact_uri).path))

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def load_model(self, run_id):
        """Load a run's model, or the one at an address such as models:/name/1."""
        import mlflow

        mlflow.set_tracking_uri(self.uri)
        try:
            return mlflow.pyfunc.load_model(run_id if ":" in run_id else f"runs:/{run_id}/model")
        finally:
            mlflow.set_tracking_uri(None)
