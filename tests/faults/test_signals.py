import signal

import pytest

from tests.support import SMALL, wait_for

ENDLESS = ["task=sl", *SMALL[::2], "sl.goal=min", "sl.n_fits=20000"]


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_ends_the_run_killed(project, name, status):
    process = project.start("train", *ENDLESS, f"tracking.experiment={name}")
    wait_for(lambda: project.runs(name))
    process.send_signal(getattr(signal, name))
    _, errors = process.communicate(timeout=60)
    assert process.returncode == status and "Traceback" not in errors
    project.command("runs")  # after kill -9, the next command finds the run abandoned
    assert [run.info.status for run in project.runs(name)] == ["KILLED"]
