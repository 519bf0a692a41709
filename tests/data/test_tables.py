import csv
import io

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from labrun.data.tables.columns import find_column
from labrun.data.tables.numbers import read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import DataError

HEADER = ["formula", "Tc (°C)", "note"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def read(content, **options):
        file = tmp_path_factory.getbasetemp() / "saved.csv"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(file, **options)

    return read


def numbers(*cells):
    return read_numbers(pd.DataFrame({"x": cells}, dtype=object), "x").tolist()


@given(
    values=st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 100), min_size=2, max_size=12),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from(
        [[], [["Results, März"]], [["Lab 4", "", ""], ["", "", ""]], [["Author", "Ada"], []]]
    ),
    gap=st.booleans(),
)
def test_every_way_of_saving_gives_the_same_table(
    saved, values, separator, decimal, ending, encoding, above, gap
):
    rows = [
        [f"MgB{n + 2}", f"{value:.2f}".replace(".", decimal), 'a; "b", c']
        for n, value in enumerate(values)
    ]
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [*above, HEADER, rows[0], *[[]] * gap, *rows[1:]]
    )
    table = saved(text.getvalue().encode(encoding))
    assert list(table) == HEADER and set(table.note) == {'a; "b", c'}
    assert read_numbers(table, "Tc (°C)").tolist() == values
    assert table.index[0] == len(above) + 2 and table.index[-1] == len(above) + 1 + gap + len(
        values
    )


@given(
    st.one_of(
        st.binary(max_size=60),
        st.text('ab1,;."\n\t #', max_size=40),
        st.binary(max_size=20).map(lambda b: b"PK\x03\x04" + b),
    )
)
def test_any_file_is_read_or_refused(saved, content):
    try:
        table = saved(content)
    except DataError as error:
        assert "saved.csv" in str(error)
    else:
        assert len(table) and table.columns.is_unique


@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls", "parquet"])
def test_workbooks_and_parquet(tmp_path, ending):
    frame, file = (
        pd.DataFrame([["MgB2", 39.5, "x"], ["Nb3Sn", 18, "y"]], columns=HEADER),
        tmp_path / f"t.{ending}",
    )
    if ending == "parquet":
        frame.to_parquet(file)
    elif ending == "xls":
        sheet = (book := xlwt.Workbook()).add_sheet("data")
        for (row, column), cell in np.ndenumerate(np.array([HEADER, *frame.to_numpy()], object)):
            sheet.write(row + 2, column + 1, cell)
        book.save(file)
    else:
        frame.to_excel(file, startrow=2, startcol=1, index=False)
    table = read_table(file)
    assert list(table) == HEADER and table.to_numpy().tolist() == frame.to_numpy().tolist()
    assert table.index[0] == (1 if ending == "parquet" else 4)


def test_choosing_a_sheet(tmp_path):
    with pd.ExcelWriter(file := tmp_path / "t.xlsx") as book:
        for name, value in {"Old": 1, "New": 2}.items():
            pd.DataFrame({"a": [value], "b": [value]}).to_excel(book, sheet_name=name, index=False)
    assert read_table(file, "new").a.tolist() == read_table(file, "2").a.tolist() == [2]
    for sheet in (None, "Newer"):
        with pytest.raises(DataError, match="Old, New"):
            read_table(file, sheet)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("formula,Tc\n", "no rows below"),
        ("MgB2,39\nNb3Sn,18\n", "no header"),
        ("MgB2,bulk,39\nNb3Sn,wire,18\nNbN,film,16\n", "no header"),
        ("MgB2,,39\nNb3Sn,,18\nNbN,film,16\nPb,bulk,7.2\nNb,bulk,9\nV,film,5\n", "no header"),
        ("MgB2,bulk,n/a\nNbN,film,16\nPb,bulk,7.2\n", "no header"),
        ("S1,red,12\nS2,blue,1\nS3,green,4\n", "no header"),
        ("red,round\nblue,round\nred,long\n", "no header"),
        ("formula,Tc\nMgB2,39\nNb,9\nNb3Sn,18,3\n", "Row 4 .* decimal comma"),
        ("formula,Tc\nMgB2,39,5\nNb,9,2\nNb3Sn,18,3\n", "Row 2 .* decimal comma"),
        ('formula,Tc\n"MgB2,39\nNb3Sn,18\n', "row 2 is not closed"),
    ],
)
def test_an_ambiguous_file_gets_its_cause(saved, text, message):
    with pytest.raises(DataError, match=message):
        saved(text)


def test_rows_past_the_limit_are_refused(saved, monkeypatch):
    monkeypatch.setattr("labrun.data.tables.limits.MAX_ROWS", 2)
    with pytest.raises(DataError, match="limit of 2 rows"):
        saved("a,b\n" + "1,2\n" * 3)


def test_one_column_of_formulas_with_commas_and_spaces(saved):
    assert saved("formula\nLa1,85Sr0,15CuO4\nMg B2\nNb3Sn\n").formula.tolist() == [
        "La1,85Sr0,15CuO4",
        "Mg B2",
        "Nb3Sn",
    ]


def test_numbers_as_people_type_them():
    assert numbers("1,234.5", "2,000", "−3", "1e-3") == [1234.5, 2000, -3, 0.001]
    assert numbers("1.234,5", "2.000", "0,125", "1 000,5") == [1234.5, 2000, 0.125, 1000.5]
    assert numbers("３９．５", "－２") == [39.5, -2]
    assert numbers("39 K", "4.2 K") == [39, 4.2]
    assert numbers("1.234", "2.500") == [1.234, 2.5]
    assert np.isnan(
        numbers("1.5", "56 to 62", "<4", "~30", "inf", "1e999", "n/a", "300 mK", "1_0", True)[1:]
    ).all()
    with pytest.raises(DataError, match=r"may be 1234 or 1\.234"):
        numbers("1,234", "12")


def test_columns_are_found_in_any_case_or_listed(saved):
    table = saved(" Band Gap (eV) ,x,x\n1,2,3\n")
    assert find_column(table, "band_gap", "target") == "Band Gap (eV)"
    with pytest.raises(DataError, match=r"'Band Gap \(eV\)', 'x', 'x \(2\)'"):
        find_column(table, "gap", "target")
    with pytest.raises(DataError, match="either of two"):
        find_column(table, "x", "target")
