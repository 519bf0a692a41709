import signal

import pytest

import labrun
from tests.support import kill_all, wait_for

OWN_TASK = """
import os, pathlib, time
from dataclasses import dataclass
from labrun.result import Result
from labrun.tasks.base import Task

@dataclass(frozen=True)
class Probe(Task):
    def files_checksum(self):
        return pathlib.Path("probe.txt").read_text()

    def run(self, progress):
        if self.seed == 13:
            os._exit(9)
        while self.seed >= 3 and pathlib.Path("hold").exists():
            time.sleep(0.1)
        return Result("Probe", {"test/seed": self.seed})
"""


@pytest.fixture
def probe(project, request):
    """The overrides for a user's own task, in an experiment of this test's own."""
    project.write("probe_task.py", OWN_TASK)
    project.write("conf/task/probe.yaml", "# @package _global_\n_target_: probe_task.Probe\n")
    project.write("probe.txt", "first")
    return ["task=probe", f"tracking.experiment={request.node.name}"]


def family(project, experiment):
    runs = project.runs(experiment)
    (parent,) = [run for run in runs if "labrun.sweep" in run.data.tags]
    children = [run for run in runs if run is not parent]
    assert all(child.data.tags["mlflow.parentRunId"] == parent.info.run_id for child in children)
    return parent, sorted((child.info.run_name, child.info.status) for child in children)


def test_a_crash_costs_only_its_own_job(project, probe, request):
    done = project.command("train", "-m", *probe, "seed=13,1,2")
    assert done.returncode == 1 and "1 of 3 jobs failed" in done.stdout
    parent, children = family(project, request.node.name)
    assert parent.info.status == "FAILED"
    assert children == [("seed=1", "FINISHED"), ("seed=13", "FAILED"), ("seed=2", "FINISHED")]


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_sweep_runs_only_what_is_left(project, probe, request, name):
    experiment = f"resume-{name}"
    command = [
        "train",
        "-m",
        probe[0],
        f"tracking.experiment={experiment}",
        "seed=1,2,3,4",
        "sweep.workers=1",
    ]
    hold = project.write("hold", "")
    process = project.start(*command)
    wait_for(lambda: len(project.runs(experiment)) == 4)
    if name == "SIGKILL":
        kill_all(process)
    else:
        process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert family(project, experiment)[0].info.status == (
        "RUNNING" if name == "SIGKILL" else "KILLED"
    )
    hold.unlink()

    assert labrun.sweep(*command[2:]).result.sections[0].numbers["Finished earlier"] == "2"
    parent, children = family(project, experiment)
    assert parent.info.status == "FINISHED"
    assert children == sorted(
        [("seed=3", "KILLED"), *((f"seed={n}", "FINISHED") for n in (1, 2, 3, 4))]
    )


def test_changed_data_or_code_is_not_taken_as_finished(project, probe):
    def finished_earlier():
        return labrun.sweep(*probe, "seed=1").result.sections[0].numbers["Finished earlier"]

    assert [finished_earlier(), finished_earlier()] == ["0", "1"]
    project.write("probe.txt", "second")
    assert finished_earlier() == "0"
    project.write("probe_task.py", OWN_TASK + "# edited\n")
    assert finished_earlier() == "0"
