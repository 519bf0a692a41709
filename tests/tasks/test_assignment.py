import json

import pytest

from tests.support import REFERENCE, result_of

CASES = [json.loads(line) for line in (REFERENCE / "assignment.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['seed']}-{c['n_data']}-{c['n_trees']}")
def test_the_notebooks_numbers(case, course_data):
    result = result_of(
        "experiment=assignment",
        f"seed={case['seed']}",
        f"dataset.n_rows={case['n_data']}",
        f"model.n_estimators={case['n_trees']}",
        "sl.strategies=[mu]",
        "sl.n_fits=1",
    )
    for name in ("r2", "mae", "rmse"):
        assert result.metrics[f"test/{name}"] == pytest.approx(case[name], abs=1e-9, rel=0)
    assert result.metrics["shap/n_relevant"] == case["n_relevant"]
    assert (result.metrics["data/rows"], result.metrics["data/rejected"]) == (12914, 5)
    assert result.tables["predictions.csv"].formula[:5].tolist() == case["first_test_formulas"]
    importance = result.tables["shap/importance.csv"].set_index("feature")["mean"].to_dict()
    assert importance == pytest.approx(case["importance"], abs=1e-9, rel=0)
    pool = result.tables["sl/pool.csv"]
    assert pool.formula.tolist() == case["pool"]
    # Unused features tie at 0, and the notebook's unstable sort leaves those in no fixed order.
    ours, theirs = list(pool.columns[3:]), case["pool_features"]
    assert sorted(ours) == sorted(theirs)
    assert [case["importance"][f] for f in ours] == [case["importance"][f] for f in theirs]
