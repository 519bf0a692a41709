import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from labrun.errors import ConfigError, DataError
from tests.support import REFERENCE, result_of

SUGGEST = ["task=suggest", "dataset.path=sheet.csv", "dataset.target=yield"]
CUPRATES = "formula,yield\nLa2CuO4,0\nLa1.9Sr0.1CuO4,25\nLa1.8Sr0.2CuO4,30\nLa17Sr3Cu10O40,8\n"
TEMPLATE = ["candidates.template=La{2-x}Sr{x}CuO4", "candidates.ranges.x=[0,0.3,0.05]"]


def truth(table):
    return (
        90 - (table.heat - 70) ** 2 / 50 - (table.hours - 3) ** 2 + 9 * (table.solvent == "water")
    )


@pytest.fixture
def sheet(fresh_project):
    """300 recipes, of which the first 25 are measured."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({
        "name": [f"R{number}" for number in range(300)],
        "heat": rng.uniform(20, 100, 300).round(1),
        "hours": rng.uniform(0, 8, 300).round(1),
        "solvent": rng.choice(["water", "ethanol"], 300),
    })  # fmt: skip
    table["yield"] = truth(table)[:25]
    table["notes"] = rng.choice(["=1+1", "ask first"], 300)
    return table


def suggestions(table, *overrides):
    if table is not None:
        table.to_csv("sheet.csv", index=False)
    return result_of(*SUGGEST, *overrides).tables["suggestions.csv"]


@pytest.mark.parametrize(("goal", "sign"), [("max", 1), ("min", -1)])
def test_the_batch_is_unmeasured_good_and_explained(sheet, goal, sign):
    batch = suggestions(sheet, f"sl.goal={goal}")
    assert list(batch) == [*sheet, "rank", "predicted", "uncertainty", "reasons"]
    assert batch["rank"].tolist() == [1, 2, 3, 4, 5] and batch["yield"].isna().all()
    assert batch[["name", "notes"]].equals(sheet.loc[batch.index, ["name", "notes"]])
    assert (sign * truth(batch)).mean() > (sign * truth(sheet)).quantile(0.8)
    assert ((batch.predicted - truth(batch)).abs() < 3 * batch.uncertainty).all()
    assert batch.reasons.str.fullmatch(
        r"((heat =|hours =|solvent is( not)?) \S+ \([-+]\S+\)(; )?)+"
    ).all()


def test_the_uncertainty_owns_up_to_results_that_are_noise(sheet):
    noise = np.random.default_rng(0).normal(size=300)
    sheet.assign(**{"yield": pd.Series(noise[:100])}).to_csv("sheet.csv", index=False)
    ranked = result_of(*SUGGEST).tables["candidates.csv"]
    assert (abs(ranked.predicted - noise[ranked.index]) < 2 * ranked.uncertainty).mean() > 0.85


def test_names_notes_and_other_results_are_not_learned_from(sheet):
    plain = suggestions(sheet.drop(columns=["name", "notes"]))
    sheet["purity"], sheet["looks"] = (
        sheet["yield"] % 7,
        (sheet["yield"] > 70).where(sheet["yield"].notna()),
    )
    sheet["status"] = np.where(sheet["yield"].isna(), "to do", "done")
    assert suggestions(sheet)[list(plain)].equals(plain)


@pytest.mark.parametrize(
    ("column", "mark"),
    [
        ("yield", "Pending"),
        ("stage", "in progress"),
        ("status", "running"),
        ("Pending", "x"),
        ("yield", "failed"),
    ],
)
def test_a_pending_or_failed_row_is_not_suggested_nor_its_copy(sheet, column, mark):
    first = suggestions(sheet).index[0]
    sheet = pd.concat([sheet, sheet.loc[[first]].assign(name="copy")], ignore_index=True).astype(
        object
    )
    sheet.loc[first, column] = mark
    assert {first, 300}.isdisjoint(suggestions(sheet, "sl.batch_size=300").index)


def test_candidates_from_a_second_file_as_saved(sheet):
    expected = suggestions(sheet)
    others = sheet[25:].drop(columns="yield").rename(columns=str.upper)
    others.to_csv("more.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    batch = suggestions(sheet[:25], "candidates.path=more.csv")
    assert batch[["name", "predicted"]].equals(expected[["name", "predicted"]])


def test_a_template_never_repeats_a_material_however_it_is_spelt(fresh_project):
    fresh_project.write("sheet.csv", CUPRATES + "Sr0.05La1.95CuO4,pending\n")
    assert sorted(suggestions(None, *TEMPLATE).formula) == ["La1.75Sr0.25CuO4", "La1.85Sr0.15CuO4"]


def test_a_bare_list_of_formulas_keeps_its_first(fresh_project):
    fresh_project.write("sheet.csv", CUPRATES)
    fresh_project.write("list.txt", "MgB2\nNb3Sn\nNb6Sn2\nYBCO\n")
    result = result_of(*SUGGEST, "candidates.path=list.txt")
    assert sorted(result.tables["suggestions.csv"].formula) == ["MgB2", "Nb3Sn"]
    assert result.tables["rejected_rows.csv"].to_numpy().tolist() == [
        [4, "YBCO", "an acronym, not a formula (in list.txt)"]
    ]


def test_a_grid_over_columns(sheet):
    ranges = "candidates.ranges={heat:[20,100,5],hours:[0,8,0.5],solvent:[water,ethanol]}"
    assert truth(suggestions(sheet[:25], ranges, "sl.strategies=[mei]")).iloc[0] > 95


def test_with_no_results_the_batch_spreads_out(sheet):
    batch = suggestions(sheet.assign(**{"yield": None}))
    assert len(batch) == 5 and batch.predicted.isna().all()


@pytest.mark.parametrize(
    ("overrides", "error", "message"),
    [
        ([], DataError, "nothing left to suggest"),
        (TEMPLATE[:1], ConfigError, "candidates.ranges.x=[0,0.3,0.01]"),
        ([TEMPLATE[0], "candidates.ranges.x=[0.3,0]"], ConfigError, "[from,to,step]"),
        ([TEMPLATE[0], "candidates.ranges.x=[3,4,1]"], ConfigError, "negative amount"),
        ([*TEMPLATE, "candidates.ranges.y=1"], DataError, "y is not a column"),
        ([*TEMPLATE, "sl.strategies=[ei,mu]"], ConfigError, "one strategy"),
    ],
)
def test_mistakes_are_named(fresh_project, overrides, error, message):
    fresh_project.write("sheet.csv", CUPRATES)
    with pytest.raises(error, match=re.escape(message)):
        suggestions(None, *overrides)


def test_rounds_are_linked_and_the_last_predictions_are_scored(sheet, project):
    overrides = [*SUGGEST, "campaign=it's ours"]
    sheet.to_csv("sheet.csv", index=False)
    saved = Path("sheet.csv").read_bytes()
    first, again = project.run(*overrides), project.run(*overrides)
    assert first.metrics == again.metrics and Path("sheet.csv").read_bytes() == saved
    assert "'=1+1" in (project.artifacts(first.run_id) / "candidates.csv").read_text()

    done = first.tables["suggestions"][:4].assign(**{"yield": truth})
    pd.concat([sheet, done]).to_csv("sheet.csv", index=False)  # pasted in whole
    second = project.run(*overrides)
    tags = project.client.get_run(second.run_id).data.tags
    assert (tags["campaign.round"], tags["campaign.previous_run"]) == ("2", again.run_id)
    assert second.metrics["campaign/mae"] == pytest.approx(
        (done["yield"] - done.predicted).abs().mean()
    )
    assert second.tables["campaign/rounds"].measurements.tolist() == [25, 29]
    assert list(second.tables["suggestions"]) == list(done)
    assert set(second.tables["suggestions"].name).isdisjoint(done.name)
    assert "How the last predictions held" in Path(second.report).read_text(encoding="utf-8")


def test_a_history_of_format_1_goes_on(fresh_project, monkeypatch):
    import json

    from labrun.tasks.suggest import recommend
    from labrun.tracking.campaigns import Recalled

    history = json.loads((REFERENCE / "history_1.json").read_text())
    monkeypatch.setattr(recommend, "recall", lambda campaign: Recalled("earlier", history))
    fresh_project.write("sheet.csv", CUPRATES + "La1.85Sr0.15CuO4,38\n")
    result = result_of(*SUGGEST, *TEMPLATE)
    assert result.metrics["campaign/round"] == 2
    assert result.tables["campaign/outcomes.csv"].measured.tolist() == [38]
