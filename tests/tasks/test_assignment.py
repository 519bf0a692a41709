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


def counts(result):
    return [value for key, value in result.metrics.items() if key.endswith("/evaluations")]


def test_group_7_needs_as_many_picks_as_in_the_first_release(course_data):
    assert counts(result_of("experiment=assignment", "seed=7")) == [34, 29, 5, 34, 29, 6]


def test_the_first_releases_numbers_on_data_that_needs_no_download():
    result = result_of(
        "task=sl", "dataset=enthalpies", "dataset.n_rows=300", "dataset.course_ranking=true",
        "model.n_estimators=20", "sl.goal=min", "seed=7",
    )  # fmt: skip
    scores = [result.metrics[key] for key in ("test/r2", "test/mae", "shap/n_relevant")]
    assert scores == pytest.approx([0.7235539813757965, 0.2667212712098315, 13], abs=1e-9, rel=0)
    assert counts(result) == [9, 18, 26, 15, 17, 20]
