"""Campaigns with several targets, limits, mixtures, rules and continuous ranges."""

import re

import numpy as np
import pandas as pd
import pytest

from labrun.errors import LabrunError
from labrun.search.pareto import hypervolume
from labrun.tasks.suggest.reasons import shap_values
from tests.support import result_of

SHARES = ["cement", "fly ash", "slag"]
SQUARE = "candidates.ranges={x:[0,1],y:[0,1]}"

pytestmark = pytest.mark.usefixtures("fresh_project")


def suggest(table, target, *overrides):
    table.to_csv("sheet.csv", index=False)
    return result_of(
        "task=suggest", "dataset.path=sheet.csv", f"dataset.target={target}", *overrides
    )


def batch(*arguments):
    return suggest(*arguments).tables["suggestions.csv"]


@pytest.fixture
def square():
    """Gain and cost both rise with x, and y = 0.5 is best for both."""
    table = pd.DataFrame(np.random.default_rng(0).random((30, 2)).round(3), columns=["x", "y"])
    return table.assign(
        gain=table.x - 2 * (table.y - 0.5) ** 2, cost=table.x**2 + abs(table.y - 0.5)
    )


@pytest.fixture
def mixes():
    table = pd.DataFrame(np.random.default_rng(0).dirichlet([1] * 3, 15).round(3), columns=SHARES)
    return table.assign(strength=40 * table.cement + 90 * table.slag * (1 - table.slag))


def test_a_batch_spreads_along_the_front_though_rows_are_partly_measured(square):
    square.loc[:4, "gain"], square.loc[5:9, "cost"] = np.nan, np.nan
    result = suggest(square, "[gain,cost]", "sl.goal=[max,min]", SQUARE)
    picks = result.tables["suggestions.csv"]
    assert result.metrics["campaign/measured"] == 30
    assert abs(picks.y - 0.5).max() < 0.15 and np.ptp(picks.x) > 0.4
    assert picks["predicted gain"].to_numpy() == pytest.approx(picks.x, abs=0.1)
    assert picks.reasons.str.match(r"gain: . = .* \| cost: . = ").all()
    merits = square[["gain", "cost"]] * [1, -1]
    expected = hypervolume(merits.dropna().to_numpy(), merits.min().to_numpy())
    assert result.metrics["campaign/hypervolume"] == pytest.approx(expected)
    assert result.charts["campaign/pareto.png"].png()


@pytest.mark.parametrize("strategy", ["auto", "mei"])
def test_a_value_is_matched_in_different_ways(square, strategy):
    result = suggest(square, "gain", "sl.goal=0.4", SQUARE, f"sl.strategies=[{strategy}]")
    picks = result.tables["suggestions.csv"]
    assert abs(picks.x - 2 * (picks.y - 0.5) ** 2 - 0.4).mean() < 0.04 and np.ptp(picks.y) > 0.1
    assert result.metrics["campaign/best"] == pytest.approx(
        square.gain[abs(square.gain - 0.4).idxmin()]
    )


@pytest.mark.parametrize("strategy", ["auto", "ucb"])
def test_picks_and_the_best_keep_within_a_limit(square, strategy):
    limit = "sl.limits={cost:[null,0.4]}"
    result = suggest(square, "gain", limit, SQUARE, f"sl.strategies=[{strategy}]")
    picks, all_rows = result.tables["suggestions.csv"], result.tables["candidates.csv"]
    assert picks.x.between(0.4, 0.72).sum() >= 4
    is_within = all_rows.x**2 + abs(all_rows.y - 0.5) <= 0.4
    assert ((all_rows.chance_within_limits > 0.5) == is_within).mean() > 0.8
    assert result.metrics["campaign/best"] == pytest.approx(square.gain[square.cost <= 0.4].max())


def test_a_cost_that_the_candidates_have_is_taken_as_it_is(square):
    square.loc[15:, "gain"] = np.nan
    both = batch(square, "[cost,gain]", "sl.goal=[min,max]")
    assert both["predicted cost"].to_numpy() == pytest.approx(square.cost[both.index])
    cheap = batch(square, "gain", "sl.limits={cost:[null,0.6]}", "sl.batch_size=3")
    assert (cheap.cost <= 0.6).all() and (cheap.chance_within_limits == 1).all()


def test_failed_rows_teach_where_experiments_fail(square):
    table = square.drop(columns="cost").astype(object)
    assert batch(table[table.x < 0.7], "gain", SQUARE).x.max() > 0.8
    table.loc[table.x > 0.7, "gain"] = "Failed"
    assert batch(table, "gain", SQUARE).x.max() < 0.8


def test_a_sum_in_the_sheet_is_kept_unless_told_not_to(mixes):
    grid = "candidates.ranges={cement:[0,1,0.1],slag:[0,1,0.1]}"
    mixes = mixes.rename(columns={"fly ash": "ash"})
    rows = suggest(mixes, "strength", grid).tables["candidates.csv"]
    assert len(rows) == 66 and (rows.cement + rows.ash + rows.slag).to_numpy() == pytest.approx(1)
    assert (
        suggest(mixes, "strength", grid, "candidates.mixture=[]").metrics["campaign/candidates"]
        == 121
    )


def test_a_mixture_with_bounds_and_rules(mixes):
    mixes[SHARES] *= 100
    rows = suggest(
        mixes,
        "strength",
        "candidates.mixture=[cement,fly ash,slag]",
        "candidates.total=100",
        "candidates.ranges={cement:[30,70]}",
        "candidates.constraints=['fly ash + slag <= 60', 'count(fly ash, slag) <= 1']",
    ).tables["candidates.csv"][SHARES]
    assert rows.sum(axis=1).to_numpy() == pytest.approx(100) and rows.equals(rows.round(1))
    assert rows.cement.between(40, 70).all() and not (rows["fly ash"] * rows.slag).any()
    assert rows.slag.iloc[0] > 25


def test_rules_apply_to_the_sheets_own_candidates(mixes):
    mixes.loc[6:, "strength"] = np.nan
    picks = batch(mixes, "strength", "candidates.constraints=['fly ash > 0.3']", "sl.batch_size=9")
    assert set(picks.index) == set(mixes[6:].query("`fly ash` > 0.3").index)


def test_a_batch_in_twelve_dimensions_beats_the_best_row():
    def bowl(table):
        return -((table.iloc[:, :12] - np.linspace(0.2, 0.8, 12)) ** 2).sum(axis=1)

    table = pd.DataFrame(np.random.default_rng(0).random((150, 12))).add_prefix("x")
    ranges = "candidates.ranges={" + ",".join(f"{name}:[0,1]" for name in table) + "}"
    picks = batch(table.assign(height=bowl), "height", ranges)
    assert bowl(picks).median() > bowl(table).max()


def test_a_header_and_ranges_give_a_first_batch():
    header = pd.DataFrame(columns=["T (K)", "hours", "gas", "run", "yield"])
    ranges = "candidates.ranges={T:[300,900],hours:{values:[1,2,24]},gas:[Ar,N2]}"
    picks = batch(header, "yield", ranges, "sl.batch_size=12")
    assert np.histogram(picks["T (K)"], 3, (300, 900))[0].min() >= 3
    assert set(picks.hours) == {1, 2, 24} and picks.gas.value_counts().min() >= 5


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["candidates.ranges.slag=[90,105,120]"], "{values:[90, 105, 120]}"),
        (["candidates.ranges.slag='1-cement'"], "slag holds numbers"),
        (["candidates.ranges={slag:[0.6,1],cement:[0.6,1]}"], "cannot sum to 1"),
        (
            ["candidates.ranges.slag=[0,1]", "candidates.constraints=['slag < 1','slag > 2']"],
            "satisfies 'slag > 2' of",
        ),
        (["sl.goal=[max,min]"], "as many goals as there are targets"),
        (["sl.limits={GWP:[null,2]}"], "sl.limits=GWP is not a column"),
        (["sl.limits={slag:[2,1]}"], "[lowest,highest]"),
    ],
)
def test_mistakes_are_named(mixes, overrides, message):
    with pytest.raises(LabrunError, match=re.escape(message)):
        suggest(mixes, "strength", *overrides)


def test_only_new_results_advance_a_round(square, project):
    common = ["task=suggest", "dataset.path=sheet.csv", "dataset.target=[gain,cost]"]
    common += ["sl.goal=[max,min]", "candidates.ranges={x:[0,1,0.1],y:[0,1,0.1]}"]
    square.to_csv("sheet.csv", index=False)
    first = project.run(*common)
    assert project.run(*common, "dataset.ignore=[y]").metrics["campaign/round"] == 1
    done = first.tables["suggestions"].assign(gain=lambda rows: rows.x, cost=lambda rows: rows.x**2)
    pd.concat([square, done]).to_csv("sheet.csv", index=False)  # pasted in whole
    second = project.run(*common)
    assert list(second.tables["suggestions"]) == list(done)
    before, after = second.tables["campaign/rounds"].hypervolume
    assert before == pytest.approx(first.metrics["campaign/hypervolume"]) and after > before
    assert second.metrics["campaign/cost/mae"] < 0.2


def test_reasons_are_the_shap_values_of_the_given_model():
    rng = np.random.default_rng(0)
    known = np.c_[rng.random((8, 2)), np.eye(2)[[0, 1] * 4]]
    effects = shap_values(lambda rows: (rows @ [3, 0, 5, 1])[None, None], known[:1], known, rng)
    assert effects[0] == pytest.approx([3 * (known[0, 0] - known[:, 0].mean()), 0, 2, 0])


def test_a_template_over_a_mixture_starts_from_a_header():
    template = "candidates.template=Fe{a}Co{b}Ni{c}", "candidates.mixture=[a,b,c]"
    picks = batch(pd.DataFrame(columns=["formula", "Ms"]), "Ms", *template)
    sums = [sum(map(float, re.findall(r"[\d.]+", formula))) or 1 for formula in picks.formula]
    assert sums == pytest.approx([1] * 5)


def test_a_target_that_spans_decades_is_matched_on_a_log_scale(square):
    table = square[["x", "y"]].assign(sigma=10 ** (-9 * square.x))
    result = suggest(table, "sigma", "sl.goal=1e-6", "sl.limits={sigma:[0,1]}", SQUARE)
    picks = result.tables["suggestions.csv"]
    assert picks.x.to_numpy() == pytest.approx(2 / 3, abs=0.03)
    assert np.log10(picks["predicted sigma"]).to_numpy() == pytest.approx(-9 * picks.x, abs=0.3)
    assert result.charts["candidates.png"].figure().axes[0].get_xscale() == "log"
