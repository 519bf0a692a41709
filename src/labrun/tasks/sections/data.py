"""Which rows were used, and which were set aside."""

from collections.abc import Sequence

from labrun.data.samples import Rejection, rejection_table, tally
from labrun.result import Result, Section
from labrun.tasks.sections import ROWS_SHOWN


def add_data(
    result: Result, usable: int, used: int, rejections: Sequence[Rejection], noun: str
) -> None:
    rejected = result.tables["rejected_rows.csv"] = rejection_table(rejections)
    result.metrics |= {"data/rows": usable, "data/rejected": len(rejected)}
    counts = {f"Usable {noun}": usable, "Used": used, "Set aside": len(rejected)}
    section = Section("Data", numbers={label: f"{count:,}" for label, count in counts.items()})
    if len(rejected):
        section.text = tally(rejections)
        result.asides.append(f"{section.text} See rejected_rows.csv.")
        section.tables["Set aside (rejected_rows.csv lists them all)"] = rejected.head(ROWS_SHOWN)
    result.sections.append(section)
