import numpy as np
import pandas as pd
import pytest

from labrun.tasks.sl.pool import course_sets
from tests.support import result_of


def test_every_search_ends_at_the_best_and_is_counted(searched):
    pool, picks = searched.tables["sl/pool"], searched.tables["sl/picks"]
    known = pool[pool.known_at_start]
    assert len(known) == 20 and known.value.min() >= pool[~pool.known_at_start].value.max()
    searches = picks.groupby(["features", "strategy"])
    assert len(searches) == 6
    for (features, strategy), rows in searches:
        assert rows.value.iloc[-1] == pool.value.min()
        assert rows.formula.is_unique and not rows.formula.isin(known.formula).any()
        assert searched.metrics[f"sl/{features}/{strategy}/evaluations"] == len(rows)
        assert searched.metrics[f"sl/{features}/{strategy}/vs_random"] == pytest.approx(
            len(rows) / 10.5
        )


def test_feature_sets():
    assert course_sets(list("abcdef"), 2, 4) == {"relevant": ["a", "b"], "all": list("abfe")}
    assert course_sets(list("abcdef"), 5, 4)["all"] == list("abcde")
    assert course_sets(list("abc"), 1, 30)["all"] == list("acb")


@pytest.fixture
def campaign(fresh_project):
    """A smooth hill over two numbers and a category, with ten rows measured twice."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"a": rng.random(120), "b": rng.random(120), "oven": rng.choice(["old", "new"], 120)}
    )
    table["strength"] = (
        -((table.a - 0.7) ** 2) - (table.b - 0.3) ** 2 + 0.05 * (table.oven == "new")
    )
    pd.concat([table, table[:10]]).to_csv("runs.csv", index=False)
    return [
        "experiment=campaign",
        "dataset.path=runs.csv",
        "dataset.target=strength",
        "shap.enabled=false",
    ]


def test_repeats_with_a_budget(campaign):
    result = result_of(
        *campaign,
        "sl.strategies=[ei,thompson,random]",
        "sl.repeats=8",
        "sl.budget=30",
        "sl.batch_size=2",
    )
    counts = result.tables["sl/counts.csv"].query("features == 'all'")
    by_strategy = counts.pivot(index="repeat", columns="strategy", values="evaluations")
    assert len(result.tables["sl/pool.csv"]) == 120 and by_strategy.shape == (8, 3)
    assert result.metrics["sl/all/random/evaluations"] == by_strategy.random.mean()
    missed = counts.query("strategy == 'random' and not found_best")
    assert result.metrics["sl/all/random/out_of_budget"] == len(missed) > 0 and set(
        missed.evaluations
    ) == {30}
    assert result.metrics["sl/all/ei/enhancement"] > 2 > result.metrics["sl/all/random/enhancement"]
    paired = (
        result.tables["sl/paired.csv"]
        .query("features == 'all' and first == 'ei' and second == 'random'")
        .iloc[0]
    )
    gain = by_strategy.ei - by_strategy.random
    assert paired.difference == gain.mean() < 0
    assert paired.high == pytest.approx(gain.mean() + 2.3646 * gain.sem(), abs=0.001)
    assert result.charts["sl/top_found.png"].png()


def test_the_gaussian_process_climbs_a_smooth_hill(campaign):
    result = result_of(
        *campaign, "surrogate=gp", "sl.strategies=[ucb]", "sl.repeats=2", "sl.budget=12"
    )
    assert result.metrics["sl/all/ucb/out_of_budget"] == 0


def test_unmeasured_values_do_not_inform_the_search(campaign):
    overrides = [*campaign, "sl.start=worst", "sl.strategies=[mli]", "sl.repeats=1", "sl.budget=4"]
    before = result_of(*overrides)
    pool, picks = before.tables["sl/pool.csv"], before.tables["sl/picks.csv"]
    unseen = pool[~pool.known_at_start & ~pool.formula.isin(picks.formula)]
    table = pd.read_csv("runs.csv", float_precision="round_trip")
    table.loc[table.a.isin(unseen.a), "strength"] = 50 + 100 * table.b
    table.to_csv("runs.csv", index=False)
    assert result_of(*overrides).tables["sl/picks.csv"].equals(picks)
