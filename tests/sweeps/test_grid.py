import pandas as pd
import pytest

import labrun
from tests.support import SMALL, result_of


def test_a_grid_is_summed_up_with_the_numbers_of_lone_runs(project, grid):
    table = pd.read_excel(project.artifacts(grid.run_id) / "results.xlsx")
    assert table.job[0] == "n_rows=60 n_estimators=2 seed=1" and len(table) == 8
    alone = result_of(SMALL[0], "dataset.n_rows=90", "model.n_estimators=4", "seed=2")
    assert grid.tables["results"].iloc[-1][list(alone.metrics)].to_dict() == alone.metrics
    assert {
        "comparison/test_r2_heat_map",
        "comparison/test_r2_by_dataset.n_rows",
        "shap/stability",
    } <= set(grid.figures)
    first = grid.tables["across_seeds"].query("metric == 'test/mae'").iloc[0]
    pair = table["test/mae"][:2]
    assert (first["mean"], first.high) == pytest.approx(
        (pair.mean(), pair.mean() + 12.7062 * pair.sem()), rel=1e-5
    )
    assert 0 < grid.metrics["shap/rank_correlation"] < 1


def test_a_sweep_over_models_says_which_is_better(project):
    parent = labrun.sweep(
        "task=property", "dataset=enthalpies", "dataset.n_rows=150", "features=magpie", "model=extra_trees",
        "model.max_depth=1,8", "model.n_estimators=10", "shap.enabled=false",
    )  # fmt: skip
    stump, deep = (
        pd.read_csv(project.artifacts(run_id) / "folds.csv").mae
        for run_id in parent.tables["results"].run_id
    )
    gaps = stump - deep
    margin = 2.776445 * (gaps.var() * (1 / 5 + 1 / 4)) ** 0.5
    (row,) = parent.tables["paired"].itertuples()
    assert (row.low, row.high) == pytest.approx((gaps.mean() - margin, gaps.mean() + margin))
    assert parent.result.notes[0].startswith("model.max_depth=8 is better than model.max_depth=1")
    assert "comparison/paired" in parent.figures


def test_a_sweep_over_rows_is_a_learning_curve(grid):
    (axes,) = grid.figures["comparison/test_mae_by_dataset.n_rows"].axes
    means = (
        grid.tables["results"].groupby(["model.n_estimators", "dataset.n_rows"])["test/mae"].mean()
    )
    assert axes.lines[1].get_xydata().tolist() == [[60, means[2, 60]], [90, means[2, 90]]]


def test_each_file_of_candidates_counts_and_headings_may_have_units(project):
    project.write("done.csv", "T (K),y\n300,1\n400,3\n500,2\n")
    for name in "ab":
        project.write(f"{name}.csv", "T (K)\n450\n")
    overrides = [
        "task=suggest", "dataset.path=done.csv", "dataset.target=y", "candidates.path=a.csv,b.csv",
        "candidates.ranges={T (K):[600,700,100]}",
    ]  # fmt: skip
    assert labrun.sweep(*overrides).tables["results"]["campaign/candidates"].tolist() == [3, 3]
    project.write("b.csv", "T (K)\n450\n350\n")
    assert labrun.sweep(*overrides).tables["results"]["campaign/candidates"].tolist() == [3, 4]
