"""Variations on each kind of misreading, and ordinary tables that look like them."""

import itertools
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from labrun.data.tables.numbers import read_measurements
from labrun.data.tables.reader import read_table
from labrun.errors import DataError
from labrun.models import stored
from tests.data.support import experiment, prepared
from tests.support import REFERENCE, result_of

pytestmark = pytest.mark.usefixtures("fresh_project")
nan = np.nan


def read(heading, *cells):
    return read_measurements(pd.DataFrame({heading: cells}, dtype=object), heading)


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("P (MPa)", [1, "2 GPa", "3 mPa", "4MPa", "5\xa0MPa", "6 K"], [1, 2000, 3e-9, 4, 5, nan]),
        ("T（K）", [1, "25°C", "25 ℃", "25 C", "77 °F"], [1, 298.15, 298.15, 298.15, 298.15]),
        (r"T ($^\circ$C)", [1, "300 K"], [1, 26.85]),
        ("time", ["30 min", "45 min", "2 h"], [30, 45, 120]),
        ("Tc", [39, 18, "530 mK"], [39, 18, nan]),
        ("σ (S cm-1)", [1, "2 mS/cm", "3 S/m"], [1, 0.002, 0.03]),
        ("k (W/(m K))", [1, "20 mW/cm/K"], [1, 2]),
        ("ρ (g/cm³)", [1, "2700 kg/m3"], [1, 2.7]),
        ("Cr (wt%)", [1, "2%", "3 wt%", "4 at%"], [1, 2, 3, nan]),
        ("cost", ["$47.5", "$ 1,200.00", "-$3", 8], [47.5, 1200, -3, 8]),
        ("cost ($)", ["$1", "€5"], [1, nan]),
        ("cost (€/kg)", ["4,5 €", "7€"], [4.5, 7]),
        ("P (MPa)", [1, "2 mpa", "3 MPA"], [1, 2, 3]),
        ("a (Å)", ["3.905(2)", "4.1 ± 0.3", "5+/-1e-3", "0.6 ± 0.1 nm"], [3.905, 4.1, 5, 6]),
        ("σ", ["2.1 × 10⁻³", "2x10^-3", "3(1)·10^(2)", "2 ± 1 × 10⁻³"], [2.1e-3, 2e-3, 300, nan]),
        ("speed (rpm)", [1, "2 Hz"], [1, nan]),
        ("Strength (Mean)", ["1 MPa", "2 MPa"], [1, 2]),
        ("x (m)", [1, "2 m^9^9^9^9", "3 )("], [1, nan, nan]),
        ("x", [1, 5, 9999, "-999", -99.9], [1, 5, nan, nan, nan]),
        ("x", [10, 5000, "-999.0", 999], [10, 5000, nan, 999]),
        ("T", [300, 850, 999], [300, 850, 999]),
        ("E", [-2500, -300, -999], [-2500, -300, -999]),
        ("purity", [95, 99.9, 99.99], [95, 99.9, 99.99]),
        ("Pb", ["< 0,5", "≤2", "<LOD", "b.d.l.", "1,5", ">9"], [0.25, 1, 0, 0, 1.5, nan]),
    ],
)
def test_a_column_of_measurements(heading, cells, expected):
    assert read(heading, *cells).values.tolist() == pytest.approx(expected, nan_ok=True)


@given(
    st.lists(st.one_of(st.text("019.,-<e K%m_ ", max_size=7), st.floats(), st.none()), max_size=6)
)
def test_a_column_is_read_the_same_by_its_own_format(cells):
    try:
        first = read("x", *cells)
    except DataError as error:
        assert "dataset.decimal" in str(error)
    else:
        again = read_measurements(pd.DataFrame({"x": cells}, dtype=object), "x", first.format)
        assert again.values.equals(first.values) and again.faults.equals(first.faults)


def test_only_numeric_columns_tell_the_decimal_mark():
    def first(separator, heading, cells, **settings):
        table = pd.DataFrame({"a": [2, 7, 3, 9], "y": [5.173, 5.294, 5.742, 5.573], heading: cells})
        text = table.to_csv(index=False, sep=separator)
        return prepared(text, inputs=["a"], **settings).samples.target[2]

    assert first(",", "lit", ["1,2", 3, 4, 5]) == first(";", "Refs", ["1,2"] * 4) == 5.173
    assert first(";", "phases", ["1,2", "bcc", "fcc", "hcp"]) == 5.173
    assert first(";", "gap", ["1,2", "3,4", "2,5", 3]) == 5173
    with pytest.raises(DataError, match=r"5173 or 5\.173.*dataset\.decimal"):
        first(";", "lit", ["1,2", 3, 4, 5])
    assert first(";", "lit", ["1,2", 3, 4, 5], decimal="point") == 5.173
    assert first(";", "lit", ["1,2", 3, 4, 5], decimal="comma") == 5173


@pytest.mark.parametrize(
    ("header", "target", "expected"),
    [
        ("id,T,P,y\n,K,MPa,%", "y", ["id", "T (K)", "P (MPa)", "y (%)"]),
        ("id,T,P,y\n-,[K],(MPa),-", "y", ["id", "T [K]", "P (MPa)", "y"]),
        ("id,T,P,y\nUnits,°C,1/s,", "y", ["id", "T (°C)", "P (1/s)", "y"]),
        ("id,T (°C),P,y\nUnits,°C,1/s,", "y", ["id", "T (°C)", "P (1/s)", "y"]),
        ("id,T,P,y\n,,,eV", "y", ["id", "T", "P", "y (eV)"]),
        (
            "id,T,y (eV),\n,K,first,second",
            "y first",
            ["id", "T (K)", "y first (eV)", "y second (eV)"],
        ),
        ("id,T,y,\n,,1,2", "y 1", ["id", "T", "y 1", "y 2"]),
        ("id,T,y,y\n,,mean,sd\n,K,eV,eV", "y mean", ["id", "T (K)", "y mean (eV)", "y sd (eV)"]),
        (",,y,\nid,T,run 1,run 2", "y run 1", ["id", "T", "y run 1", "y run 2"]),
        (",Inputs,,Results\nid,T,P,y", "y", ["id", "T", "P", "y"]),
        ("id,T,P,y\nS0,n/a,n/a,failed", "y", ["id", "T", "P", "y"]),
        ("id,T,P,y\nS0,,,broke", "y", ["id", "T", "P", "y"]),
        ("id,T,P,y\nS0,3 K,<2,", "y", ["id", "T", "P", "y"]),
    ],
)
def test_headers_of_several_rows(header, target, expected):
    Path("t.csv").write_text(header + "\nS1,1,2,3\nS2,4,5,6\nS3,7,8,9\n", encoding="utf-8")
    table = read_table("t.csv", expected=[target])
    assert list(table) == expected and len(table) == 3 + ("S0" in header)


def test_a_merged_title_and_merged_headings():
    sheet = (book := openpyxl.Workbook()).active
    for row in [
        ["Results"],
        ["a", "b", "y"],
        [None, None, "run 1", "run 2"],
        [1, 2, 3, 4],
        [5, 6, 7, 8],
    ]:
        sheet.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2"):
        sheet.merge_cells(cells)
    book.save("t.xlsx")
    for expected in (["a"], ["y run 1"], []):
        assert list(read_table("t.xlsx", expected=expected)) == ["a", "b", "y run 1", "y run 2"]


@pytest.mark.parametrize("ending", ["ods", "csv"])
def test_a_group_named_once_for_its_rows(ending):
    table = experiment(12).assign(batch=np.repeat(list("ABCD"), 3))
    if ending == "ods":
        table.set_index(["batch", "a"]).to_excel("t.ods")  # merges the batches
        assert read_table("t.ods").batch.tolist() == table.batch.tolist()
    else:
        table.assign(batch=table.batch.drop_duplicates()).to_csv("t.csv", index=False)
    families = prepared(Path(f"t.{ending}"), group="batch").samples.families
    assert "".join(families) == "aaabbbcccddd"


def test_a_model_of_format_1_predicts_as_it_did():
    model = stored._load_pyfunc(REFERENCE / "model_1")
    rows = [
        ["NaCl", "2 bar", 300, "North"],
        ["AmO2", "9 bar", 900, "x"],
        ["Fe2O3", None, 350, "south"],
    ]
    answers = model.describe(pd.DataFrame(rows, columns=["formula", "bar", "T (K)", "lab"]))
    expected = pd.read_json(REFERENCE / "model_1" / "answers.json", precise_float=True)
    pd.testing.assert_frame_equal(answers[list(expected)].infer_objects(), expected)


def test_formulas_that_were_never_calculated_stop_the_run():
    rows = [["a", "b", "y"], *([n, f"=A{n + 1}*2", n * n % 7] for n in range(1, 9))]
    sheet = (book := openpyxl.Workbook()).active
    with xlsxwriter.Workbook("zeros.xlsx") as other:
        with_zeros = other.add_worksheet()
        for number, row in enumerate(rows):
            sheet.append(row)
            with_zeros.write_row(number, 0, row)
    book.save("empty.xlsx")
    for file in map(Path, ("empty.xlsx", "zeros.xlsx")):
        with pytest.raises(DataError, match=r"'b' holds .* never calculated"):
            prepared(file)
        assert list(prepared(file, ignore=["b"]).raw) == ["a"]


@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "cp1251"])
def test_another_encoding_is_named_as_the_cause(encoding):
    target = "Твердость" if encoding == "cp1251" else "硬度"
    experiment().rename(columns={"y": target}).to_csv("t.csv", index=False, encoding=encoding)
    with pytest.raises(DataError, match=r"dataset\.encoding"):
        prepared(Path("t.csv"), target)
    assert len(prepared(Path("t.csv"), target, encoding=encoding).samples) == 40


def test_stray_bytes_in_a_heading():
    Path("t.csv").write_bytes(b"a\x81\x8d,densit\xc3\xa0\n1,2\n3,5\n")
    assert prepared(Path("t.csv"), "densità", encoding="utf-8").samples.target.tolist() == [2, 5]


def rejected(table):
    return sorted(row for row, *_ in prepared(table).samples.rejections)


@pytest.mark.parametrize("names", [["sum"], ["mean"], ["std"], ["mean", "std", "min", "max"]])
@pytest.mark.parametrize("digits", [2, 12])
@pytest.mark.parametrize("n", [8, 200])
def test_statistics_without_a_label(names, digits, n):
    table = experiment(n)
    assert rejected(pd.concat([table, table.agg(names).round(digits)])) == [
        n + 2 + row for row in range(len(names))
    ]


@pytest.mark.parametrize("label", ["AVERAGE:", "Std. Dev.", "Grand total", "Mean (n=40)", "合計"])
def test_a_labelled_row_above_or_below_the_data(label):
    table = experiment().assign(batch=list("ABCD") * 10)[["batch", "a", "b", "y"]]
    summary = pd.DataFrame([[label, 500, nan, 12]], columns=list(table))
    assert rejected(pd.concat([table, summary])) == [42]
    assert rejected(pd.concat([summary, table])) == [2]


def test_subtotals_between_the_blocks():
    blocks = [experiment(6, seed).assign(batch=f"B{seed}") for seed in range(3)]
    means = [block[["a", "b", "y"]].agg(["mean"]).round(2).assign(batch="mean") for block in blocks]
    table = pd.concat(itertools.chain(*zip(blocks, means, strict=True)))
    assert rejected(table[["batch", "a", "b", "y"]]) == [8, 15, 22]


def test_rows_that_only_look_like_statistics_are_kept():
    design = pd.DataFrame(itertools.product([300, 400, 500], [1.5, 2.5, 3.5]), columns=["a", "b"])
    design["y"] = experiment(9).y
    assert rejected(pd.concat([design, design.agg(["mean"]).round(2)])) == []  # a centre point
    table = experiment()
    table.loc[39, "y"] = table.y[:39].mean().round(2)
    assert rejected(table) == []
    levels = pd.DataFrame({"stirring": ["min", "average", "max", "max"] * 10})
    assert rejected(levels.join(table)) == []
    assert rejected(pd.DataFrame({"a": [1, 2, 4, 8, 16], "y": [1.1, 1.9, 4.2, 7.8, 16.1]})) == []


def test_candidates_are_read_in_the_sheets_units():
    experiment().rename(columns={"a": "T (K)"}).to_csv("sheet.csv", index=False)
    Path("more.csv").write_text("T (°C);b\n226,85;1,5\n326,85;-999\n;\n", encoding="utf-8")
    overrides = ["dataset.path=sheet.csv", "dataset.target=y", "candidates.path=more.csv"]
    batch = result_of("task=suggest", *overrides).tables["suggestions.csv"].sort_index()
    assert batch["T (K)"].tolist() == [500, 600] and batch.b.isna().tolist() == [False, True]
