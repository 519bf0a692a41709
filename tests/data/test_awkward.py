"""One small file for each kind of misreading, with its right value."""

import numpy as np
import pandas as pd
import pytest

from labrun.errors import DataError
from labrun.models import stored
from tests.data.support import AWKWARD, model_of, prepared
from tests.support import result_of


def test_a_cell_in_another_unit_is_converted():
    assert prepared(AWKWARD / "one_cell_with_unit.xlsx", "Tc").samples.target[4] == 0.53


def test_a_list_of_references_is_no_decimal_comma():
    assert prepared(AWKWARD / "references_column.csv", "lattice").samples.target[2] == 5.173


def test_prediction_reads_marks_as_training_did(tmp_path):
    model_of(AWKWARD / "marks_train.csv", "gap").save(tmp_path)
    answers = stored._load_pyfunc(tmp_path).describe_file(AWKWARD / "marks_predict.csv", None)
    assert answers.predicted.tolist() == pytest.approx([3.5, 5.5], abs=0.1)
    assert set(answers.outside_domain) == {""}


@pytest.fixture(scope="module")
def model():
    return model_of(AWKWARD / "units_train.csv", "y")


def test_prediction_converts_units_in_cells_and_headings(model):
    expected = model.predict(pd.DataFrame({"T (K)": [600.15, 673.15], "P (MPa)": [5000, 6000]}))
    answers = model.describe_file(AWKWARD / "units_predict.csv", None)
    assert answers.predicted.tolist() == expected.tolist()
    headed = pd.DataFrame({"t [°C]": [327, 400], "P (mPa)": [5e12, 6e12]})
    assert model.predict(headed).tolist() == expected.tolist()
    wrong = model.describe(pd.DataFrame({"T (K)": ["5 kg", "600"], "P (MPa)": [5, 5]}))
    assert wrong.problem.tolist() == ["T (K) cannot be converted to K", ""]
    with pytest.raises(DataError, match=r"'T \(kg\)' cannot be converted to K"):
        model.predict(pd.DataFrame({"T (kg)": [1], "P (MPa)": [5]}))


def test_prediction_says_what_was_empty(model):
    answers = model.describe_file(AWKWARD / "empty_predict.csv", None)
    assert answers.predicted.notna().tolist() == [False, True, True]
    assert answers.problem.tolist() == ["every input is empty", "", ""]
    assert answers.filled_in.tolist() == ["", "P (MPa)", ""]
    marked = model.describe(pd.DataFrame({"T (K)": [600], "P (MPa)": [-999]}))
    assert marked.filled_in[0] == "P (MPa)" and marked.predicted[0] == answers.predicted.iloc[1]


def test_the_input_example_is_training_rows(model):
    example = model.input_example()
    assert example.equals(pd.read_csv(AWKWARD / "units_train.csv").drop(columns="y").head(3))
    assert np.isfinite(model.predict(example)).all()


def test_every_row_of_a_merge_has_its_value():
    families = prepared(AWKWARD / "merged_cells.xlsx", group="batch").samples.families
    assert families.tolist() == [f"b{row // 4}" for row in range(24)]


def test_a_result_that_is_an_error_is_not_suggested():
    path = f"dataset.path={AWKWARD}/error_cell.xlsx"
    tables = result_of("task=suggest", path, "dataset.target=y").tables
    assert sorted(tables["suggestions.csv"].a) == [5.69, 6.9, 8.65]
    assert tables["rejected_rows.csv"].value.tolist() == ["#DIV/0!"]


def test_an_encoding_is_asked_for_and_kept():
    file = AWKWARD / "shift_jis.csv"
    with pytest.raises(DataError, match=r"dataset\.encoding"):
        prepared(file, "硬さ")
    answers = model_of(file, "硬さ", "dataset.encoding=shift_jis").describe_file(file, None)
    assert answers["硬さ"].iloc[0] == "6.6" and set(answers.outside_domain) == {""}


@pytest.mark.parametrize(("name", "last"), [("total_row.csv", 42), ("statistics_rows.csv", 46)])
def test_totals_and_statistics_are_rejected(name, last):
    samples = prepared(AWKWARD / name).samples
    assert sorted(row for row, *_ in samples.rejections) == list(range(42, last + 1))


def test_minus_999_is_a_gap():
    samples = prepared(AWKWARD / "minus_999.csv").samples
    assert len(samples) == 37 and samples.target.min() > 0 and "-999 marks" in samples.notes[0]


def test_below_a_detection_limit_is_half_of_it():
    samples = prepared(AWKWARD / "below_detection.csv").samples
    assert samples.inputs.b[:3].tolist() == [6.14, 3.9, 0.005] and "half" in samples.notes[0]


def test_two_rows_of_headings_are_joined():
    with pytest.raises(DataError, match="'y run 1' or 'y run 2'"):
        prepared(AWKWARD / "two_row_header.csv")
    for target in ("y run 1", "y run 2"):
        table = prepared(AWKWARD / "two_row_header.csv", target)
        assert list(table.raw) == ["a", "b"] and len(table.samples) == 40


def test_groups_are_matched_as_categories_are():
    assert set(prepared(AWKWARD / "group_case.csv", group="g").samples.families) == set("abcde")


def test_ids_are_no_inputs():
    assert list(prepared(AWKWARD / "sample_ids.csv").raw) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "target", "ready"),
    [("rounded_log.csv", "y", "[a,b]"), ("derived_target.csv", "zT", '["T (K)"]')],
)
def test_a_target_that_other_columns_restate_stops_the_run(name, target, ready):
    with pytest.raises(DataError) as error:
        prepared(AWKWARD / name, target)
    assert f"'dataset.inputs={ready}'" in str(error.value)


def test_named_columns_are_always_used():
    assert list(prepared(AWKWARD / "rounded_log.csv", inputs=["a", "log_y"]).raw) == ["a", "log_y"]


@pytest.mark.parametrize("inputs", [None, ["a", "b", "replicate"]])
def test_replicates_stay_together(inputs):
    groups = prepared(AWKWARD / "replicates.csv", inputs=inputs).samples.rows().groups
    assert groups.tolist() == list(range(14)) * 3


def test_grades_of_alloy_are_rejected():
    samples = prepared(AWKWARD / "alloy_grades.csv").samples
    assert len(samples) == 27 and samples.names.str.fullmatch(r"Fe\d\dNi\d\d").all()
