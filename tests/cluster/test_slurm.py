"""Run by `make test-cluster`, which starts the servers."""

import os
import shutil
import subprocess

import psycopg2
import pytest
from mlflow import MlflowClient

from tests.support import SMALL, result_of


def test_a_sweep_runs_on_slurm_and_logs_to_postgresql(fresh_project):
    server = os.environ["LABRUN_TEST_SERVER"]
    shared = [SMALL[0], SMALL[2]]
    sweep = [
        "train",
        "-m",
        *shared,
        "dataset.n_rows=60,99999,80",
        "hydra/launcher=slurm",
        "hydra.launcher.cpus_per_task=1",
    ]

    def slurm_jobs():
        return subprocess.check_output(
            ["squeue", "--noheader", "--array", "--states=all"], text=True
        ).splitlines()

    done = fresh_project.command(*sweep, MLFLOW_TRACKING_URI=server)
    assert done.returncode == 1 and "1 of 3 jobs failed" in done.stdout, done.stderr
    assert len(slurm_jobs()) == 3  # in two arrays, since this cluster allows two jobs in one
    client = MlflowClient(server)
    runs = {
        run.info.run_name: run
        for run in client.search_runs([client.get_experiment_by_name("labrun").experiment_id])
    }
    child = runs["n_rows=80"]
    assert (
        child.data.metrics["test/mae"]
        == result_of(*shared, "dataset.n_rows=80").metrics["test/mae"]
    )
    parent_id = child.data.tags["mlflow.parentRunId"]
    assert "results.xlsx" in [artifact.path for artifact in client.list_artifacts(parent_id)]

    fresh_project.command(*sweep, MLFLOW_TRACKING_URI=server)
    assert len(slurm_jobs()) == 4  # only the failed job was submitted again
    with psycopg2.connect(os.environ["LABRUN_TEST_DATABASE"].replace("+psycopg2", "")) as database:
        cursor = database.cursor()
        cursor.execute("SELECT status, count(*) FROM runs GROUP BY status")
        assert dict(cursor.fetchall()) == {"FINISHED": 2, "FAILED": 3}

    checked = fresh_project.command("reproduce", child.info.run_id[:8], MLFLOW_TRACKING_URI=server)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert not (fresh_project.folder / "mlruns").exists()


@pytest.mark.parametrize("launcher", ["submitit_local", "joblib"])
def test_hydras_other_launchers(fresh_project, launcher):
    done = fresh_project.command(
        "train", "-m", "task=neuron", "train.lr=1,2", f"hydra/launcher={launcher}"
    )
    assert done.returncode == 0, done.stderr
    assert [run.info.status for run in fresh_project.runs()] == ["FINISHED"] * 3


def test_a_refused_submission_stops_a_tuning(fresh_project):
    # Slurm takes the first batch, and refuses the second.
    sbatch = fresh_project.write(
        "bin/sbatch",
        f'#!/bin/sh\n[ -e submitted ] && echo "QOS limit" >&2 && exit 1\n'
        f'touch submitted\nexec {shutil.which("sbatch")} "$@"\n',
    )
    sbatch.chmod(0o755)
    done = fresh_project.command(
        "train", *SMALL, "tune=forest", "tune.batch_size=1", "tune.n_trials=3", "hydra/launcher=slurm",
        PATH=f"{sbatch.parent}:{os.environ['PATH']}",
    )  # fmt: skip
    assert (
        done.returncode == 1 and "The launcher failed" in done.stderr and "QOS limit" in done.stderr
    )
