import pytest
from hydra.core.global_hydra import GlobalHydra

import labrun
from labrun.config.composing import load, own_hydra
from labrun.errors import ConfigError
from labrun.sweeps.plan import make_plan
from labrun.sweeps.reported import verdict
from tests.support import ROOT, SMALL, result_of


def planned(*words):
    with own_hydra():
        return make_plan(words, load(list(words)), GlobalHydra.instance().config_loader())


def plan_of(project, text, *overrides):
    project.write("class.csv", text)
    return planned("sweep.table=class.csv", *overrides)


def test_the_courses_columns_and_config_keys_as_people_type_them(fresh_project):
    text = "Class of 2027\n\nGroup;Name;n data;N_TREES;split.test_size;R²\n3;Ada;2.000;50;0,25;0,84\n\n4;Bo;500;;;\n"
    first, second = plan_of(fresh_project, text).entries
    assert first.job.overrides == (
        "seed=3",
        "dataset.n_rows=2000",
        "model.n_estimators=50",
        "split.test_size=0.25",
    )
    assert first.cells == {"row": 4, "Name": "Ada", "R²": "0,84"}
    assert second.job.task.model.n_estimators == 100


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group,N_data\n1,500\n2,lots\n", "Row 3 of class.csv: dataset.n_rows must be"),
        ("group,N_tree\n1,5\n", "If that means model.n_estimators"),
        ("group,model.depth\n1,5\n", "no setting model.depth"),
        ("group,N_data\n,500\n", "group or seed is missing"),
        ("team,size\nA,5\n", "No column of class.csv is a setting"),
        ("group,model\n1,${oc.env:HOME}\n", "There is no model called"),
    ],
)
def test_a_mistake_is_named_before_any_job_runs(fresh_project, text, message):
    with pytest.raises(ConfigError, match=message):
        plan_of(fresh_project, text)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("0.84", "yes"),
        ("0.840", "yes"),
        ("0.8400", "no"),
        ("0,8398", "yes"),
        (0.839, "no"),
        ("84%", "yes"),
        (None, ""),
        ("good", "unreadable"),
    ],
)
def test_a_result_matches_at_the_precision_typed(typed, answer):
    assert verdict(typed, 0.839787) == answer


def test_a_class_is_checked(project):
    mae = result_of(*SMALL, "seed=1").metrics["test/mae"]
    project.write("class.csv", f"group,mae\n1,{mae:.3f}\n1,{mae + 0.002:.3f}\n")
    parent = labrun.sweep(*SMALL, "sweep.table=class.csv")
    assert parent.tables["results"].matches.tolist() == ["yes", "no: mae"]
    assert parent.tables["results"].run_id.nunique() == 1


@pytest.mark.parametrize(("part", "task"), [("class_part1", "sl"), ("class_part2", "tc")])
def test_the_shipped_sheets_fit_their_recipes(fresh_project, part, task):
    entries = planned(f"experiment={part}", f"sweep.table={ROOT}/examples/{part}.csv").entries
    assert len(entries) > 2 and {entry.job.choices["task"] for entry in entries} == {task}
    assert set(entries[0].cells) >= {"r2", "mae", "rmse", "n_relevant"}


def test_any_metric_is_checked_and_no_cell_is_overwritten(project):
    project.write(
        "class.csv",
        "group,weights/a,accuracy,sl/all/mei/evaluations,team,status,error\n"
        "1,4.887,80%,,a,late,none\n2,999,0.8,,b,,\n3,4.9,,12,c,,\n",
    )
    parent = labrun.sweep("task=neuron", "sweep.table=class.csv")
    table = parent.tables["results"]
    assert table.matches.tolist() == ["yes", "no: weights/a", "not checked: sl/all/mei/evaluations"]
    assert table["weights/a_reported"].tolist() == ["4.887", "999", "4.9"]
    assert (table["status (sheet)"][0], table.status[0]) == ("late", "FINISHED")
    assert "sl/all/mei/evaluations could not be checked in 1 of 3 rows" in parent.result.notes[0]
