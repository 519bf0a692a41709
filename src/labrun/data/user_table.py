"""From a user's table to samples."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from labrun.data import roles
from labrun.data.config import UserTableConfig
from labrun.data.formula import Formula
from labrun.data.inputs import Inputs
from labrun.data.representations import Category, Number, Problems
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum
from labrun.data.tables.columns import find_column, in_one_case, listed, without_unit
from labrun.data.tables.numbers import is_gap, read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import DataError

EMPTY_TARGET = "the target is empty"

_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """What each column of a user's table is for."""

    inputs: Inputs
    target: str
    is_classification: bool
    group: str | None
    unused: list[str]

    @classmethod
    def of(cls, table: pd.DataFrame, dataset: UserTableConfig) -> "Layout":
        formula = roles.formula_column(table, dataset.formula)
        ignored = [find_column(table, name, "dataset.ignore") for name in dataset.ignore]
        group = dataset.group and find_column(table, dataset.group, "dataset.group")
        free = [name for name in table if name not in (formula, group, *ignored)]
        numeric = [name for name in table if name != formula and roles.holds_numbers(table, name)]
        target = roles.target_column(table, dataset.target, free, numeric)
        inputs = _inputs(table, dataset, formula, target, free, numeric)
        is_classification = roles.holds_classes(table, target, target in numeric, dataset.kind)
        unused = [name for name in free if name not in (target, *inputs.columns)]
        return cls(inputs, target, is_classification, group, unused)

    @property
    def note(self) -> str:
        kind = "class" if self.is_classification else "number"
        note = f"Predicting the {kind} {self.target!r} from {listed(self.inputs.columns)}."
        return f"{note} Not used: {listed(self.unused)}." if self.unused else note

    def names(self, table: pd.DataFrame) -> pd.Series:
        """Return what to call each row: its formula, its own label, or else its number."""
        if self.inputs.formula:
            return table[self.inputs.formula].rename("formula")
        for name in self.unused:
            if name in table and table[name].is_unique and table[name].notna().all():
                return table[name].rename("sample")
        return table.index.to_series(name="row")

    def read(
        self, table: pd.DataFrame, above: float | None
    ) -> tuple[pd.DataFrame, pd.Series, Problems]:
        """Return the inputs, the answers, and what is wrong with any row."""
        cells = table[self.target]
        answers = _classes(cells) if self.is_classification else read_numbers(table, self.target)
        values, problems = self.inputs.read(table)
        problems = (
            _target_problems(cells, answers, None if self.is_classification else above) | problems
        )
        if table.columns[0] not in (self.target, *self.inputs.named(Category)):
            for row, cell in table.iloc[-5:, 0].items():
                if isinstance(cell, str) and _SUMMARY_ROW.fullmatch(cell):
                    problems[row] = cell, "it sums up the other rows"
        return values, answers, problems


def read_user_file(dataset: UserTableConfig) -> tuple[pd.DataFrame, Source]:
    file = Path(dataset.path).expanduser().resolve()
    named = [name for name in (dataset.target, dataset.formula) if name]
    return read_table(file, dataset.sheet, named), Source(file.name, str(file), checksum(file))


def load_user_table(dataset: UserTableConfig) -> Samples:
    table, source = read_user_file(dataset)
    layout = Layout.of(table, dataset)
    values, answers, problems = layout.read(table, dataset.target_above)
    quantity, unit = without_unit(layout.target)
    samples = Samples(
        source,
        f"{quantity} in {source.name}",
        values,
        answers.rename(quantity),
        layout.names(table),
        layout.inputs.formula,
        unit,
        layout.is_classification,
        families=table[layout.group].fillna("").astype(str) if layout.group else None,
        notes=(layout.note,),
    )
    return samples.reject(problems)


def _inputs(
    table: pd.DataFrame,
    dataset: UserTableConfig,
    formula: str | None,
    target: str,
    free: list[str],
    numeric: list[str],
) -> Inputs:
    if dataset.inputs is None:
        others = (name for name in free if name != target)
        chosen = [name for name in others if roles.is_informative(table[name], name in numeric)]
        if target in numeric and (formula or len(chosen) > 1):
            chosen = [n for n in chosen if n not in numeric or not roles.restates(table, n, target)]
    else:
        named = dict.fromkeys(find_column(table, name, "dataset.inputs") for name in dataset.inputs)
        chosen = [name for name in named if name != formula]
    if target in (formula, *chosen):
        raise DataError(f"{target!r} cannot be both the target and an input.")
    if not formula and not chosen:
        raise DataError(
            f"There is nothing to predict {target!r} from. Set dataset.formula or dataset.inputs. "
            f"The columns are: {listed(list(table))}."
        )
    numbers = [Number(name) for name in chosen if name in numeric]
    categories = [Category(name) for name in chosen if name not in numeric]
    return Inputs([*([Formula(formula)] if formula else []), *numbers, *categories])


def _target_problems(cells: pd.Series, answers: pd.Series, above: float | None) -> Problems:
    problems = {
        row: (cell, EMPTY_TARGET if is_gap(cell) else "the target is not one number")
        for row, cell in cells[answers.isna()].items()
    }
    if above is not None:
        reason = f"the target is not above {above:g}"
        problems |= {row: (cell, reason) for row, cell in cells[answers <= above].items()}
    return problems


def _classes(cells: pd.Series) -> pd.Series:
    """Spell each class as most of its rows do. Unlike among numbers, `none` is no gap here."""
    texts = cells.dropna().astype(str).str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    texts = texts[~texts.map(is_gap).astype(bool) | texts.str.lower().isin(["none", "-"])]
    return pd.Series(in_one_case(texts.tolist()), texts.index, object).reindex(cells.index)
