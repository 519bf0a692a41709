"""A store that the release of format 1 wrote, opened by this one."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import labrun
from tests.support import ROOT, SMALL, Project, unavailable

COMMIT = "6611781"
TABLE = [
    "task=property",
    "dataset.path=table.csv",
    "dataset.target=y",
    "coverage=false",
    "shap.enabled=false",
]
RUNS = {
    "forest": SMALL,
    "trees": [*TABLE, "model.n_estimators=5"],
    "blend": [*TABLE, "model=auto", "model.n_estimators=4", "split=holdout"],
    "perceptron": ["task=mlp", "dataset=wine", "shap.enabled=false"],
    "network": ["task=cnn", "dataset=images", "dataset.path=pictures", "prepare.size=16", "model.hidden=4",
                "train.epochs=1", "shap.enabled=false"],
    "campaign": ["task=suggest", "dataset.path=sheet.csv", "dataset.target=y", "sl.batch_size=2"],
}  # fmt: skip
INPUTS = {"forest": "table.csv", "trees": "table.csv", "blend": "table.csv", "network": "pictures"}
WRITER = f"""
import labrun
from labrun.cli import exit_status

for name, overrides in {RUNS}.items():
    run = labrun.run(*overrides)
    print("id", name, run.run_id)
    if name in {INPUTS}:
        assert not exit_status(["predict", run.run_id, {INPUTS}[name], "-o", name + "-then.csv"])
print("id sweep", labrun.sweep("task=neuron", "train.lr=1,2").run_id)
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    release, project = tmp_path_factory.mktemp("release"), Project(tmp_path_factory.mktemp("old"))
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        unavailable(f"this checkout lacks the commit {COMMIT}")
    subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)

    rng = np.random.default_rng(0)
    table = pd.DataFrame({
        "formula": [f"Fe{n}{'Ni' if n % 2 else 'Co'}{41 - n}" for n in range(1, 41)],
        "T (K)": rng.uniform(300, 900, 40).round(),
        "route": rng.choice(["cast", "Sintered"], 40),
        "y": rng.normal(size=40).round(3),
    })  # fmt: skip
    table.to_csv(project.folder / "table.csv", index=False)
    table.assign(y=table.y[:15]).to_csv(project.folder / "sheet.csv", index=False)
    (project.folder / "pictures").mkdir()
    for number, pixels in enumerate(rng.integers(256, size=(8, 20, 20), dtype=np.uint8)):
        Image.fromarray(pixels).save(
            project.folder / "pictures" / f"{'ab'[number % 2]}-{number}.png"
        )

    done = subprocess.run(
        [sys.executable, "-c", WRITER],
        cwd=project.folder,
        env={**os.environ, "PYTHONPATH": str(release / "src")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return project, dict(
        line.split()[1:] for line in done.stdout.splitlines() if line.startswith("id ")
    )


def test_the_whole_store_opens(written, monkeypatch):
    from labrun.cli import exit_status

    project, ids = written
    monkeypatch.chdir(project.folder)
    for name, file in INPUTS.items():
        assert exit_status(["predict", ids[name], file, "-o", "now.csv"]) == 0
        then, now = pd.read_csv(f"{name}-then.csv"), pd.read_csv("now.csv")
        pd.testing.assert_frame_equal(now[list(then)], then, rtol=1e-6)
    assert len(project.load_model(ids["forest"]).predict(["NaCl"])) == 1
    for name in ("forest", "perceptron", "sweep"):
        assert exit_status(["reproduce", ids[name]]) == 0
    assert exit_status(["report", ids["sweep"], ids["forest"]]) == 0
    assert labrun.sweep("task=neuron", "train.lr=1,2").run_id == ids["sweep"]

    assert labrun.run(*RUNS["campaign"]).metrics["campaign/round"] == 1
    pd.read_csv("table.csv").assign(y=lambda table: table.y[:38]).to_csv("sheet.csv", index=False)
    second = labrun.run(*RUNS["campaign"])
    assert second.metrics["campaign/round"] == 2 and "campaign/mae" in second.metrics
