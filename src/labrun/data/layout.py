"""What each column of a user's table is for, and how it is read."""

from dataclasses import dataclass, replace

import pandas as pd

from labrun.data import labels, leaks, roles
from labrun.data.config import UserTableConfig
from labrun.data.element_columns import element_columns
from labrun.data.formula import Formula
from labrun.data.inputs import Inputs
from labrun.data.material import Material
from labrun.data.representations import Category, Number, Problems, spelling
from labrun.data.structure import Structure
from labrun.data.tables import headings
from labrun.data.tables.columns import columns_found, find_column, in_one_case, listed
from labrun.data.tables.numbers import Measurements, NumberFormat, is_gap, read_measurements
from labrun.data.tables.summaries import summary_rows
from labrun.data.tables.workbook import UNCALCULATED
from labrun.errors import DataError
from labrun.materials.alloys import amounts_named

EMPTY_TARGET = "the target is empty"

_DECIMAL_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Layout:
    inputs: Inputs
    target: str
    target_format: NumberFormat | None
    """None if the target is a class."""
    group: str | None
    unused: list[str]
    summaries: Problems
    """The rows that hold totals or statistics."""
    remarks: list[str]

    @classmethod
    def of(
        cls, table: pd.DataFrame, dataset: UserTableConfig, candidates: pd.DataFrame | None = None
    ) -> "Layout":
        """Rows of `candidates` count in what a column is for, but not in how it is read."""
        rows = table if candidates is None else pd.concat([table, candidates], ignore_index=True)
        rows.attrs = table.attrs
        ignored = [find_column(rows, name, "dataset.ignore") for name in dataset.ignore]
        group = dataset.group and find_column(rows, dataset.group, "dataset.group")
        structure = roles.structure_column(rows, dataset)
        if structure:  # its cells may be pages of text
            rows = rows.drop(columns=structure)
        # A structure has a composition of its own, so a formula is used only if it is named.
        formula = roles.formula_column(rows, dataset.formula or (structure and "none"))
        free = [name for name in rows if name not in (formula, group, *ignored)]
        numeric = [name for name in rows if name != formula and roles.holds_numbers(rows[name])]

        table = table.reindex(columns=rows.columns)
        columns = _read_columns(table, numeric, dataset)
        summaries = summary_rows(table, _values(columns, table))
        if summaries:
            rows = rows.drop(rows.index[table.index.get_indexer(list(summaries))])
            table = table.drop(list(summaries))
            columns = _read_columns(table, numeric, dataset)

        target = roles.target_column(rows, next(iter(dataset.targets), None), free, numeric)
        materials = _materials(dataset, structure, formula)
        given = [each.name for each in materials]
        usable = [name for name in free if name != target]
        if dataset.inputs is not None:
            named = (name for name in dataset.inputs if name != structure)
            usable = list(dict.fromkeys(find_column(rows, n, "dataset.inputs") for n in named))
        elif structure:
            formulas = roles.formula_columns(rows)
            usable = [name for name in usable if name not in formulas]
        if target in (formula, *usable):
            raise DataError(f"{target!r} cannot be both the target and an input.")
        elements, bases = element_columns(rows, [] if given else usable, columns, dataset.amounts)
        taken = {*given, *bases, *(each.name for each in elements)}
        chosen = [name for name in usable if name not in taken]
        if dataset.inputs is None:
            chosen = _informative(rows, chosen, target, numeric, bool(taken))
        _refuse_uncalculated(table, [target, *(free if dataset.inputs is None else chosen)])
        for name in {target, *chosen}.intersection(numeric).difference(columns):
            columns[name] = read_measurements(table, name)  # says why it has two readings
        is_class = roles.holds_classes(rows[target], columns.get(target), dataset.kind)
        if dataset.inputs is None and target in columns and (taken or len(chosen) > 1):
            y = columns[target].values
            again = [
                n for n in chosen if n in columns and leaks.is_target_again(columns[n].values, y)
            ]
            chosen = [name for name in chosen if name not in again]
        if not taken and not chosen:
            raise DataError(
                f"There is nothing to predict {target!r} from. Set dataset.formula, "
                f"dataset.structure or dataset.inputs. {columns_found(rows)}"
            )
        numbers = [Number(name, format=columns[name].format) for name in chosen if name in numeric]
        categories = [Category(name) for name in chosen if name not in numeric]
        inputs = Inputs([*materials, *elements, *numbers, *categories])
        used = {target, *inputs.columns, *bases}
        return cls(
            inputs,
            target,
            None if is_class else columns[target].format if target in columns else NumberFormat(),
            group,
            [name for name in free if name not in used],
            {row: (cell, "it sums up the other rows") for row, cell in summaries.items()},
            inputs.remarks
            + _remarks(
                [columns[name] for name in (*inputs.columns, target) if name in columns], target
            ),
        )

    @property
    def is_classification(self) -> bool:
        return self.target_format is None

    def note(self, n_targets: int) -> str:
        kind = "class" if self.is_classification else "number"
        what = f"{n_targets} columns" if n_targets > 1 else f"the {kind} {self.target!r}"
        note = f"Predicting {what} from {listed(self.inputs.columns)}."
        unused = [f"Not used: {listed(self.unused)}."] if self.unused else []
        return " ".join([note, *unused, *self.remarks])

    def names(self, table: pd.DataFrame) -> pd.Series:
        """Return what to call each row: its formula or structure, its label, or else its number."""
        if self.inputs.formula:
            return table[self.inputs.formula].rename("formula")
        for each in self.inputs.of_kind(Structure):
            return table[each.name].map(each.label).rename("structure")
        for name in self.unused:
            cells = table.get(name, pd.Series([None])).drop(list(self.summaries), errors="ignore")
            if cells.is_unique and cells.notna().all():
                return table[name].rename("sample")
        return table.index.to_series(name="row")

    def read(
        self, table: pd.DataFrame, above: float | None, own_headings: dict[str, str] | None = None
    ) -> tuple[pd.DataFrame, pd.Series, Problems]:
        """Return the inputs, the answers, and what is wrong with any row but a summary.

        `own_headings` gives the table's heading for a column, where that is not the layout's.
        """
        heading = (own_headings or {}).get(self.target, self.target)
        cells, faults = table[heading], {}
        if self.is_classification:
            answers = _classes(cells)
        else:
            read = read_measurements(table, heading, self.target_format)
            answers = read.values.mask(read.below_limit)
            faults = dict.fromkeys(cells.index[read.below_limit], "is not one number")
            faults |= read.faults.to_dict()
            if above is not None:
                faults |= dict.fromkeys(cells.index[answers <= above], f"is not above {above:g}")
        reasons = dict.fromkeys(cells.index[answers.isna()], EMPTY_TARGET)
        reasons |= {row: f"the target {fault}" for row, fault in faults.items()}
        values, problems = self.inputs.read(table, own_headings)
        by_row = cells.to_dict()
        return values, answers, {row: (by_row[row], why) for row, why in reasons.items()} | problems

    def groups(self, table: pd.DataFrame) -> pd.Series | None:
        if not self.group:
            return None
        groups = table[self.group].map(spelling)
        given = groups[groups != ""]
        # Merged cells, once saved as text, name each group in its first row only.
        heads_blocks = groups.iloc[0] and given.is_unique and len(given) <= len(groups) / 2
        return given.reindex(groups.index).ffill() if heads_blocks else groups


def _read_columns(
    table: pd.DataFrame, numeric: list[str], dataset: UserTableConfig
) -> dict[str, Measurements]:
    """Pass over a column with two readings, which matters only if it is used."""
    mark, columns = _DECIMAL_MARKS.get(dataset.decimal, ""), {}
    for name in numeric:
        try:
            read = columns[name] = read_measurements(table, name, NumberFormat(mark, bool(mark)))
        except DataError:
            continue
        if not read.format.unit and read.values.isna().all():  # the candidates will tell
            columns[name] = replace(read, format=replace(read.format, unit=None))
    return columns


def _values(columns: dict[str, Measurements], table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: column.values for name, column in columns.items()}, table.index)


def _materials(
    dataset: UserTableConfig, structure: str | None, formula: str | None
) -> list[Material]:
    materials: list[Material] = []
    if structure:
        materials.append(Structure(structure, folder=roles.structure_folder(dataset)))
    if formula:
        materials.append(Formula(formula, amounts=dataset.amounts or amounts_named(formula)))
    return materials


def _informative(
    table: pd.DataFrame, names: list[str], target: str, numeric: list[str], has_material: bool
) -> list[str]:
    others = [name for name in names if not headings.repeats(name, target)]
    chosen = [name for name in others if labels.is_informative(table[name], name in numeric)]
    measured = [name for name in chosen if not labels.is_numbering(table[name])]
    # A lone column of 1, 2, 3 is the x of a curve.
    return measured if measured or has_material else chosen[:1]


def _refuse_uncalculated(table: pd.DataFrame, names: list[str]) -> None:
    for name in names:
        if (table[name] == UNCALCULATED).any() and not headings.labels_the_row(name):
            raise DataError(
                f"{name!r} holds spreadsheet formulas that were never calculated. Open the file "
                "in Excel or LibreOffice and save it, or leave the column out with dataset.ignore."
            )


def _remarks(columns: list[Measurements], target: str) -> list[str]:
    remarks = []
    for column in columns:
        name = column.values.name
        if markers := " or ".join(f"{marker:.10g}" for marker in column.format.gap_markers):
            remarks.append(f"In {name!r}, {markers} marks a gap.")
        if name != target and (count := column.below_limit.sum()):
            remarks.append(
                f"In {name!r}, {count} values below a detection limit are read as half the limit, "
                "or as 0 where none is given."
            )
    return remarks


def _classes(cells: pd.Series) -> pd.Series:
    """Spell each class as most of its rows do. Unlike among numbers, `none` is no gap here."""
    texts = cells.dropna().astype(str).str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    texts = texts[~texts.map(is_gap).astype(bool) | texts.str.lower().isin(["none", "-"])]
    texts = texts[~texts.map(roles.is_error).astype(bool)]
    return pd.Series(in_one_case(texts.tolist()), texts.index, object).reindex(cells.index)
