import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import BayesianRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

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


@pytest.fixture
def priced(campaign):
    table = pd.read_csv("runs.csv")
    table.assign(cost=table.a**2 + np.sin(9 * table.b) / 9).to_csv("runs.csv", index=False)
    return [*campaign, "sl.strategies=[auto,random]", "sl.repeats=3", "sl.budget=12"]


def test_several_targets_are_scored_by_hypervolume(priced):
    result = result_of(*priced, "dataset.target=[strength,cost]", "sl.goal=[max,min]")
    missing = [1 - result.metrics[f"sl/all/{name}/hypervolume"] for name in ("auto", "random")]
    assert 0 <= missing[0] + 1e-9 < missing[1] / 4
    assert "cost" not in result.tables["sl/pool.csv"]
    assert result.charts["sl/pareto.png"].png() and result.charts["sl/hypervolume.png"].png()


@pytest.mark.parametrize("setting", ["sl.limits={cost:[null,0.2]}", "sl.goal=-0.2"])
def test_a_search_ends_at_the_best_within_limits_or_the_nearest_match(priced, setting):
    result = result_of(*priced, setting, "sl.budget=null", "sl.strategies=[auto]", "sl.repeats=1")
    table = pd.read_csv("runs.csv")
    best = table.strength[abs(table.strength + 0.2).idxmin()]
    if "limits" in setting:
        best = table.strength[table.cost <= 0.2].max()
    assert result.tables["sl/picks.csv"].filter(like="value").iloc[-1, 0] == pytest.approx(best)
    assert result.charts["sl/best_so_far.png"].png()


def test_auto_runs_on_the_surrogate_that_is_named(campaign):
    def picks(*overrides):
        settings = "sl.strategies=[auto]", "sl.repeats=1", "sl.budget=2", "sl.n_fits=1"
        return result_of(*campaign, *settings, *overrides).tables["sl/picks.csv"]

    assert picks().equals(picks("surrogate=blend")) and not picks().equals(picks("surrogate=gp"))


def test_a_strategy_and_a_surrogate_of_the_users_own(campaign, fresh_project):
    fresh_project.write("contrary.py", "def lowest(forecast):\n    return -forecast.mean\n")
    fresh_project.write("conf/surrogate/ridge.yaml", "_target_: sklearn.linear_model.BayesianRidge")
    settings = "sl.strategies=[contrary.lowest,mei]", "sl.repeats=1", "sl.budget=3"
    result = result_of(*campaign, "surrogate=ridge", *settings)
    first = result.tables["sl/picks.csv"].query("features == 'all' and step == 1")
    pool = result.tables["sl/pool.csv"]
    rows, known = pool.iloc[:, 3:], pool.known_at_start
    ridge = make_pipeline(StandardScaler(), BayesianRidge()).fit(rows[known], pool.value[known])
    predicted = ridge.predict(rows[~known])
    assert first.predicted.tolist() == pytest.approx([predicted.min(), predicted.max()])
