"""From a user's table to samples."""

import re
from pathlib import Path

import pandas as pd

from labrun.data import roles
from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs, Problems
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum
from labrun.data.tables.columns import find_column, in_one_case, listed, without_unit
from labrun.data.tables.numbers import is_gap, read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import DataError

_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?", re.IGNORECASE)


def load_user_table(dataset: UserTable) -> Samples:
    file = Path(dataset.path).expanduser().resolve()
    named = [name for name in (dataset.target, dataset.formula) if name]
    table = read_table(file, dataset.sheet, named)
    formula = roles.formula_column(table, dataset.formula)
    ignored = [find_column(table, name, "dataset.ignore") for name in dataset.ignore]
    group = dataset.group and find_column(table, dataset.group, "dataset.group")
    free = [name for name in table if name not in (formula, group, *ignored)]
    numeric = [name for name in table if name != formula and roles.holds_numbers(table, name)]
    target = roles.target_column(table, dataset.target, free, numeric)
    inputs = _inputs(table, dataset, formula, target, free, numeric)
    is_classification = roles.holds_classes(table, target, target in numeric, dataset.kind)
    answers = _classes(table[target]) if is_classification else read_numbers(table, target)
    values, problems = inputs.read(table)
    problems |= _target_problems(
        table[target], answers, None if is_classification else dataset.target_above
    )
    if table.columns[0] not in (target, *inputs.categories):
        for row, cell in table.iloc[-5:, 0].items():
            if isinstance(cell, str) and _SUMMARY_ROW.fullmatch(cell):
                problems[row] = cell, "it sums up the other rows"

    quantity, unit = without_unit(target)
    unused = [name for name in free if name not in (target, *inputs.columns)]
    samples = Samples(
        Source(file.name, str(file), checksum(file)),
        f"{quantity} in {file.name}",
        values,
        answers.rename(quantity),
        _names(table, formula, unused),
        formula,
        unit,
        is_classification,
        families=table[group].fillna("").astype(str) if group else None,
        notes=(_roles_note(inputs, target, is_classification, unused),),
    )
    return samples.reject(problems)


def _inputs(
    table: pd.DataFrame,
    dataset: UserTable,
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
    numbers = [name for name in chosen if name in numeric]
    return Inputs(formula, numbers, [name for name in chosen if name not in numbers])


def _target_problems(cells: pd.Series, answers: pd.Series, above: float | None) -> Problems:
    problems = {
        row: (cell, "the target is empty" if is_gap(cell) else "the target is not one number")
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


def _names(table: pd.DataFrame, formula: str | None, unused: list[str]) -> pd.Series:
    if formula:
        return table[formula].rename("formula")
    labelling = (name for name in unused if table[name].is_unique and table[name].notna().all())
    return (
        table[name].rename("sample")
        if (name := next(labelling, None))
        else table.index.to_series(name="row")
    )


def _roles_note(inputs: Inputs, target: str, is_classification: bool, unused: list[str]) -> str:
    kind = "class" if is_classification else "number"
    note = f"Predicting the {kind} {target!r} from {listed(inputs.columns)}."
    return f"{note} Not used: {listed(unused)}." if unused else note
