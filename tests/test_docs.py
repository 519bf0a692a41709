"""The manual's examples, and an installation from a wheel."""

import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from labrun.config import loader
from labrun.sweeps.plan import make_plan
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = sorted(
    {
        line
        for page in PAGES
        for line in re.findall(
            r"^(?:python train\.py|labrun train) (.+)$", page.read_text(), re.MULTILINE
        )
    }
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture
def extended(project):
    """A folder with the files that the architecture page has its reader write."""
    text = (ROOT / "docs" / "architecture.md").read_text()
    for name, content in re.findall(
        r"^`(\S+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL | re.MULTILINE
    ):
        project.write(name, content)
    loader.refresh()
    return project


@pytest.mark.parametrize("command", COMMANDS)
def test_every_training_command_is_a_valid_config(command, extended):
    words = [word for word in shlex.split(command, comments=True) if not word.startswith("-")]
    assert make_plan([word.replace("=examples/", f"={ROOT}/examples/") for word in words]).entries


def test_a_task_takes_one_module_and_one_file(extended):
    assert extended.run("task=coin", "tosses=1000").metrics["test/heads"] == pytest.approx(
        0.5, abs=0.05
    )


def test_the_python_examples_run(project):
    program = "".join(blocks("reference.md", "python")) + "print(explanation.shape)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "(60, 145)\n", done.stderr


def test_a_wheel_finds_its_configs_outside_the_checkout(fresh_project):
    site = fresh_project.folder / "site"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(site.glob("*.whl"))).extractall(site)
    (site / "labrun/conf/model/neuron.yaml").write_text(
        "_target_: labrun.models.neuron.Neuron\nweights: [0, 0, 1]\nconstant: -0.25\n"
    )
    assert (
        "n_start: 50"
        in fresh_project.command(
            "train", "experiment=assignment", "--cfg", PYTHONPATH=str(site)
        ).stdout
    )
    assert fresh_project.command("train", "task=neuron", PYTHONPATH=str(site)).returncode == 0
    assert fresh_project.runs()[0].data.params["model.constant"] == "-0.25"
