"""Each page of the manual, followed from top to bottom in an empty folder."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image

from labrun.config.composing import compose
from tests.support import LABRUN, ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in (
    "assignment", "sweeps", "search", "pictures", "your-data", "reference", "own-code", "hydra",
    "tutorial", "validation",
))]  # fmt: skip
BLOCK = re.compile(r"(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SMALLER = {"range(1,31)": "range(1,3)"}
ELSEWHERE = {
    r"make |source |pip |PYTHONPATH=src pytest": "test_installation.py, and .ci/run",
    r"labrun ui": "test_ui.py",
    r"mlflow server|export MLFLOW|hydra/launcher=slurm": "tests/cluster",
    r"mlflow models serve": "tests/tasks/test_property.py",
    r"dataset=cifar10": "tests/tasks/test_cnn.py, on files that need no download",
}


@pytest.fixture
def reader(fresh_project, course_data):
    """A folder with the files that the manual's reader brings."""
    gaps = pd.read_csv(course_data / "benchmarks" / "matbench_expt_gap.csv").sample(
        150, random_state=0
    )
    gaps = gaps.set_axis(["formula", "gap"], axis="columns")
    gaps[:100].to_excel("gaps.xlsx", index=False)
    gaps[100:].formula.to_csv("candidates.csv", index=False)
    barrels = pd.read_csv(course_data / "benchmarks" / "liang2021_Crossed_barrel.csv")
    barrels.sample(70, random_state=0).to_csv("runs.csv", index=False)
    steels = pd.read_csv(course_data / "benchmarks" / "matbench_steels.csv")
    steels = steels.set_axis(["formula", "strength"], axis="columns").sample(80, random_state=0)
    steels["hardness"] = pd.Series(
        np.random.default_rng(0).normal(500, 50, 80).round(), steels.index
    ).where(steels.index % 4 > 0)
    steels[:60].assign(set=["train", "train", "test"] * 20).to_csv("alloys.csv", index=False)
    steels[60:].to_csv("new-alloys.csv", index=False)
    (fresh_project.folder / "micrographs").mkdir()
    for number, pixels in enumerate(
        np.random.default_rng(0).integers(256, size=(10, 9, 9), dtype=np.uint8)
    ):
        Image.fromarray(pixels).save(
            f"micrographs/{['ferrite', 'pearlite'][number % 2]}-{number}.png"
        )
    shutil.copytree(ROOT / "examples", "examples")
    return fresh_project


def execute(command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, (
        f"{command}\n{done.stdout}{done.stderr}"
    )
    return done.stdout


def run_line(line, run_ids):
    if any(re.search(pattern, line) for pattern in ELSEWHERE):
        return
    for full, smaller in SMALLER.items():
        line = line.replace(full, smaller)
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        command = [sys.executable, ROOT / words[0], *words[1:]]
    else:
        assert program == "labrun"
        latest = dict(zip(("RUN", "OTHER_RUN"), reversed(run_ids), strict=False))
        command = [*LABRUN, *(latest.get(word, word) for word in words)]
    run_ids += re.findall(r"^Run +(\w{8})", execute(command), re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_can_be_followed(page, reader):
    run_ids, program = [], ""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    for (file, language, text), following in zip(blocks, [*blocks[1:], ("", "", "")], strict=True):
        if file:
            reader.write(file, text)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run_line(line, run_ids)
        else:
            program += text  # blocks of Python in a row are one program
            if following[1] != "python":
                execute([sys.executable, "-c", program])
                program = ""
    assert {run.info.status for run in reader.runs()} == {"FINISHED"}


def test_the_commands_that_are_not_run_here_are_valid():
    lines = [
        line
        for page in PAGES
        for line in re.findall(
            r"^python train.py (?!-m)(.*cifar10.*)", page.read_text("utf-8"), re.M
        )
    ]
    assert [compose(shlex.split(line)).choices["dataset"] for line in lines] == ["cifar10"]


def test_the_notebook_runs_and_shows_its_figures(reader):
    notebook = NotebookClient(nbformat.read("examples/assignment.ipynb", 4), timeout=600)
    shown = [
        output["data"]
        for cell in notebook.execute().cells
        for output in cell.get("outputs", [])
        if output.output_type != "stream"
    ]
    assert "'test/r2': 0.83978" in shown[0]["text/plain"]
    assert sum("image/png" in data for data in shown) == 2


def test_the_page_of_settings_is_current(fresh_project):
    script = runpy.run_path(ROOT / "scripts" / "settings_page.py")
    assert script["PAGE"].read_text("utf-8") == script["page"]()


def test_every_link_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for file, anchor in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]
