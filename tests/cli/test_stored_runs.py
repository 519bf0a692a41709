from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from labrun.cli import exit_status
from tests.support import SMALL


@pytest.fixture
def labrun_says(project, capsys):
    def command(*arguments):
        status = exit_status(arguments)
        return status, "".join(capsys.readouterr())

    return command


def test_runs_are_filtered_and_sorted(labrun_says, grid):
    table = grid.tables["results"].query("seed == 2").sort_values("test/mae")
    _, text = labrun_says(
        "runs", "seed=2", "test/mae>0", "--parent", grid.run_id[:10], "--sort", "test/mae"
    )
    listed = [line.split()[0] for line in text.splitlines() if "FINISHED" in line]
    assert listed == [run_id[:8] for run_id in table.run_id]
    assert labrun_says("runs", "seed>2")[0] == 2


def test_report_finds_one_run_or_compares_several(labrun_says, grid, searched):
    assert labrun_says("report", searched.run_id[:10]) == (0, searched.report + "\n")
    _, path = labrun_says("report", grid.run_id, searched.run_id)
    page = Path(path.strip()).read_text()
    assert "9 runs" in page and searched.run_id[:8] in page and "Stability of the SHAP" in page
    assert labrun_says("report", "x' OR 1=1")[1].startswith("Error: No run in")


def test_a_run_reproduces_though_its_recipe_has_changed(labrun_says, project):
    recipe = project.write(
        "experiments/mine.yaml", "defaults: [{override /task: neuron}, _self_]\ntrain: {lr: 3}\n"
    )
    run = project.run("experiment=mine")
    recipe.unlink()
    status, text = labrun_says("reproduce", run.run_id[:10])
    assert status == 0 and "7 of 7 metrics match" in text

    project.client.log_metric(run.run_id, "test/loss", 0.5, step=9)
    project.client.set_tag(run.run_id, "version.numpy", "1.0")
    project.client.set_tag(run.run_id, "labrun.code", "other")
    status, text = labrun_says("reproduce", run.run_id)
    assert status == 1
    assert all(
        part in text for part in ("test/loss: 0.5 then", "version of numpy: 1.0 then", "the code")
    )


def test_changed_data_is_a_difference(labrun_says, project, tmp_path):
    for number in range(6):
        Image.new("RGB", (4, 4), (40 * number, 0, 0)).save(
            tmp_path / f"{'ab'[number % 2]}{number}.png"
        )
    run = project.run(
        "task=cnn", "dataset=images", f"dataset.path={tmp_path}", "prepare.size=16", "prepare.equalize=false",
        "train.epochs=1", "shap.enabled=false",
    )  # fmt: skip
    Image.new("RGB", (4, 4), "blue").save(tmp_path / "a0.png")
    status, text = labrun_says("reproduce", run.run_id)
    assert status == 1 and "Changed: the data" in text and "Changed: the code" not in text


@pytest.mark.parametrize(("ending", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figures_for_a_paper(labrun_says, searched, grid, tmp_path, ending, start):
    run = searched if ending == "pdf" else grid
    assert labrun_says("report", run.run_id, "--figures", str(tmp_path), "--format", ending)[0] == 0
    for name in run.figures:
        assert (tmp_path / f"{name}.{ending}").read_bytes().startswith(start)
        assert len(pd.read_csv(tmp_path / f"{name}.csv"))
    if run is searched:
        drawn = pd.read_csv(tmp_path / "parity.csv")
        assert drawn.predicted.tolist() == pytest.approx(run.tables["predictions"].predicted)
    else:
        assert (
            "MAE (eV/atom)" in (tmp_path / "comparison/test_mae_by_dataset.n_rows.svg").read_text()
        )


def test_a_comparison_lists_every_setting_that_differs(labrun_says, project):
    runs = [
        project.run(*SMALL[:2], "shap.enabled=false", f"model={name}")
        for name in ("linear", "auto")
    ]
    page = Path(labrun_says("report", *(run.run_id for run in runs))[1].splitlines()[0]).read_text()
    assert all(f">{key}</th>" in page for key in ("features", "features.blocks", "model.alpha"))
