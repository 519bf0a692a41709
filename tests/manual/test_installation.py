"""Installing into a new environment, without the torch extra. It downloads the dependencies."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support import ROOT, unavailable

OWN_MODEL = """
from dataclasses import dataclass
from labrun.models.base import TableModel

@dataclass(frozen=True)
class Stump(TableModel):
    depth: int

    def build(self, seed, is_classification):
        from sklearn.tree import DecisionTreeRegressor
        return DecisionTreeRegressor(max_depth=self.depth, random_state=seed)
"""
OWN_RECIPE = "defaults:\n  - override /model: stump\n  - _self_\ndataset:\n  n_rows: 200\n"


def from_wheel(folder):
    """With the lowest release that each dependency allows."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert all("=" in line for line in declared)
    (lowest := folder / "lowest.txt").write_text(re.sub("[>~]=", "==", "\n".join(declared)))
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True
    )
    return sys.executable, next(folder.glob("labrun-*.whl")), lowest


def from_git(folder):
    python = os.environ.get("LABRUN_OTHER_PYTHON") or unavailable("LABRUN_OTHER_PYTHON is not set")
    return python, f"git+{ROOT.as_uri()}", ROOT / "constraints.txt"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_labrun_runs_the_assignment_and_a_users_own_files(
    source, fresh_project, course_data, tmp_path_factory
):
    environment = tmp_path_factory.mktemp("environment")
    python, package, constraints = source(environment)
    subprocess.run([python, "-m", "venv", environment], check=True)
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run(
        [
            programs / "pip",
            "install",
            "-q",
            "--no-compile",
            "-c",
            constraints,
            package,
        ],
        check=True,
    )

    def train(*overrides):
        return subprocess.run(
            [programs / "labrun", "train", *overrides], capture_output=True, text=True
        )

    done = train("experiment=assignment", "seed=7")
    assert "0.839787" in done.stdout and "sl/all/mu/evaluations" in done.stdout, done.stderr

    fresh_project.write("stump.py", OWN_MODEL)
    fresh_project.write("conf/model/stump.yaml", "_target_: stump.Stump\ndepth: 1\n")
    fresh_project.write("experiments/mine.yaml", OWN_RECIPE)
    done = train("experiment=mine")
    assert done.returncode == 0, done.stderr
    assert fresh_project.runs()[0].data.metrics["shap/n_relevant"] == 1

    refused = train("task=cnn")
    assert (
        refused.returncode == 1
        and "[torch]" in refused.stderr
        and "Traceback" not in refused.stderr
    )
