import pandas as pd
import pytest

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
