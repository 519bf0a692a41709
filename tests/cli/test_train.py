import re
import subprocess
import sys

from tests.support import ROOT, SMALL


def imported_by(*arguments, folder):
    """Run train.py, and return its outcome with the modules that any of its processes imported."""
    import os

    done = subprocess.run(
        [sys.executable, ROOT / "train.py", *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
    )
    modules = set(re.findall(r"^import time:.*\| +(\S+)$", done.stderr, re.MULTILINE))
    done.stderr = re.sub(r"^import time:.*\n", "", done.stderr, flags=re.MULTILINE)
    return done, modules


def test_help_lists_the_options_and_imports_nothing_heavy(tmp_path):
    done, modules = imported_by("--help", folder=tmp_path)
    assert done.returncode == 0
    assert all(name in done.stdout for name in ("tc", "random_forest", "supercon", "assignment"))
    assert "labrun" in modules and not modules & {"mlflow", "torch", "numpy"}


def test_a_config_error_is_one_line_before_any_work(tmp_path):
    done, modules = imported_by("task=sl", "sl.goal=most", folder=tmp_path)
    assert done.returncode == 2
    assert (
        done.stderr
        == "Error: sl.goal must be one of max, min, or a number, or a list of these, not 'most'.\n"
    )
    assert "hydra" in modules and not modules & {"mlflow", "torch", "numpy"}
    assert not list(tmp_path.iterdir())


def test_a_first_run_shows_its_results_and_leaves_only_mlruns(fresh_project):
    done, modules = imported_by(*SMALL, folder=fresh_project.folder)
    assert done.returncode == 0, done.stderr
    (run,) = fresh_project.runs()
    assert f"{run.data.metrics['test/r2']:.6g}" in done.stdout
    assert str(fresh_project.artifacts(run.info.run_id) / "report.html") in done.stdout
    assert [path.name for path in fresh_project.folder.iterdir()] == ["mlruns"]
    assert "mlflow.tracking" in modules and "torch" not in modules


def test_a_terminal_that_lacks_a_character_is_no_error(project):
    done = project.command(
        "train", "task=property", "dataset.path=δ.csv", "--cfg", "job", PYTHONIOENCODING="cp1252"
    )
    assert "?.csv" in done.stdout


def test_a_default_run_opens_no_connection(fresh_project):
    hook = fresh_project.write(
        "hook/sitecustomize.py",
        "import sys\n"
        "def refuse(event, arguments):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto'):\n"
        "        print('CONNECTION', arguments, file=sys.stderr)\n"
        "        raise OSError\n"
        "sys.addaudithook(refuse)\n"
        "print('watching', file=sys.stderr)\n",
    )
    done = fresh_project.command(
        "train", *SMALL, PYTHONPATH=str(hook.parent), MLFLOW_DISABLE_TELEMETRY="", CI=""
    )
    assert (done.returncode, done.stderr) == (0, "watching\n")
