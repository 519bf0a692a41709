import pytest

from labrun.config.composing import compose
from labrun.config.overrides import written
from labrun.errors import DataError
from labrun.progress import Progress
from labrun.tasks.supervised.prepare import prepare

TABLE = """ID,Compound,Method,Pressure,Notes,Tc (K)
1,MgB2,Arc,1,ok,39
2,Mg2B4,arc ,2,ok,38
3,Nb3Sn,CVD,,redo,18
4,YBa2Cu3O7-x,CVD,1,ok,92
5,NbN,CVD,1,ok,56 to 62
6,NbTi,Arc,high,ok,10
7,SnNb3,Arc,3,ok,17
8,NbSn3,Arc,3,ok,
"""


def prepared(file, *overrides):
    task = compose(["task=property", written("dataset.path", str(file)), *overrides]).task
    return prepare(task.dataset, task.features, Progress())


def test_roles_are_inferred_and_bad_rows_set_aside(fresh_project):
    table = prepared(fresh_project.write("t.csv", TABLE), "dataset.target=tc")
    samples = table.samples
    assert list(table.raw) == ["Compound", "Pressure", "Method"]
    assert (samples.target.tolist(), samples.unit) == ([39, 38, 18, 17], "K")
    assert samples.inputs.Method.tolist() == ["arc", "arc", "cvd", "arc"]
    assert samples.rows().groups.tolist() == [0, 0, 1, 1]
    assert sorted(samples.rejections) == [
        (5, "YBa2Cu3O7-x", "an amount is unknown"),
        (6, "56 to 62", "the target is not one number"),
        (7, "high", "Pressure is not one number"),
        (9, None, "the target is empty"),
    ]
    assert (
        92 in prepared("t.csv", "dataset.target=tc", "dataset.nominal=true").samples.target.tolist()
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "Name the column to predict"),
        (["dataset.target=gap"], "The columns are: 'ID', 'Compound'"),
        (["dataset.target=tc", "dataset.inputs=[tc]"], "both the target and an input"),
        (["dataset.target=tc", "dataset.formula=Notes"], "0 usable rows"),
    ],
)
def test_what_cannot_be_inferred_is_asked_for(fresh_project, overrides, message):
    with pytest.raises(DataError, match=message):
        prepared(fresh_project.write("t.csv", TABLE), *overrides)


def test_without_formulas_repeats_are_twins_and_a_total_is_no_sample(fresh_project):
    file = fresh_project.write(
        "t.csv", "sample,x,ok\nA,1.5,Yes\nB,1.5,yes\nC,2,No\nD,3,Yes\nTotal,8,Yes\n"
    )
    samples = prepared(file, "dataset.target=ok").samples
    assert samples.is_classification and samples.target.tolist() == ["Yes", "Yes", "No", "Yes"]
    assert samples.rows().groups.tolist() == [0, 0, 1, 2] and samples.names.tolist() == list("ABCD")


@pytest.mark.parametrize(
    ("name", "overrides", "total", "least_usable"),
    [
        ("stanev2018_Supercon_data.csv", ["features=fractions"], 16414, 16300),
        ("ling2017_superconductors_citrine.csv", [], 588, 500),
        ("bocarsly_experimental_data.csv", ["dataset.target=curie temperature"], 166, 160),
    ],
)
def test_tables_as_researchers_saved_them(course_data, name, overrides, total, least_usable):
    samples = prepared(course_data / "as-saved" / name, *overrides).samples
    assert len(samples) + len(samples.rejections) == total and len(samples) >= least_usable
    assert not samples.names.str.endswith("OY").any() and not samples.is_classification


def test_the_target_in_another_unit_is_no_input_but_a_refractive_index_is(fresh_project):
    rows = [
        f"{n + 1},{1 + n % 7 / 10},{n * 37 % 31},{n * 37 % 31 - 273.15:.2f}\n" for n in range(30)
    ]
    file = fresh_project.write("t.csv", "N,Refractive index,Tc (K),in Celsius\n" + "".join(rows))
    table = prepared(file, "dataset.target=tc")
    assert list(table.raw) == ["Refractive index"]
    assert "Not used: 'N', 'in Celsius'" in table.samples.notes[0]
