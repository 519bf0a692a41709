import openpyxl
import pandas as pd

from labrun.reports.tables import write_table

TABLE = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "-1.5", "MgB2"], "value": [-1.0, 2, 3, 4]})


def test_csv_cells_cannot_run_as_formulas(tmp_path):
    write_table(TABLE, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().split() == [
        "'=name,value", "'=1+1,-1.0", "'@SUM(A1),2.0", "-1.5,3.0", "MgB2,4.0",
    ]  # fmt: skip


def test_xlsx_cells_are_stored_as_text(tmp_path):
    write_table(TABLE, tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [("=name", "s"), ("=1+1", "s")]
