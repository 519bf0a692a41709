"""From a user's table to samples, with each column's role inferred where there is one reading."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs
from labrun.data.samples import Samples
from labrun.data.source import Source, checksum
from labrun.data.tables.columns import find_column, in_one_case, listed, plain_name, without_unit
from labrun.data.tables.numbers import is_gap, read_numbers
from labrun.data.tables.reader import read_table
from labrun.errors import DataError
from labrun.materials.formulas import Compositions, Reading

FORMULA_HEADINGS = ("formula", "composition", "components")

_CELLS_SAMPLED = 300
_MOST_CATEGORIES = 50
_ABOUT_THE_ROW = re.compile(
    r"(^|[\W_])(ids?|index|names?|notes?|comments?|remarks?|refs?|references?|citations?|doi|url|"
    r"link|source|authors?|unnamed)($|[\W_])"
    r"|^(#|no\.?|nr\.?|row|sample|run|entry)( ?(no\.?|number|#))?$",
    re.IGNORECASE,
)
_NAMES_A_CLASS = re.compile(r"(^|[\W_])(class|label|category|type|phase)($|[\W_])", re.IGNORECASE)
_SUMMARY_ROW = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|median:?", re.IGNORECASE)


def load_user_table(dataset: UserTable) -> Samples:
    file = Path(dataset.path).expanduser().resolve()
    named = [name for name in (dataset.target, dataset.formula) if name]
    table = read_table(file, dataset.sheet, named)
    formula = formula_column(table, dataset.formula)
    ignored = [find_column(table, name, "dataset.ignore") for name in dataset.ignore]
    group = dataset.group and find_column(table, dataset.group, "dataset.group")
    free = [name for name in table if name not in (formula, group, *ignored)]
    numeric = [name for name in table if name != formula and _is_numeric(table, name)]
    target = _target_column(table, dataset.target, free, numeric)
    if dataset.inputs is None:
        chosen = [
            name
            for name in free
            if name != target and _is_informative(table[name], name in numeric)
        ]
    else:
        chosen = [
            n
            for n in (find_column(table, name, "dataset.inputs") for name in dataset.inputs)
            if n != formula
        ]
    if target in (formula, *chosen):
        raise DataError(f"{target!r} cannot be both the target and an input.")
    if not formula and not chosen:
        raise DataError(
            f"{file.name} has nothing to predict {target!r} from. Set dataset.formula or "
            f"dataset.inputs. The columns are: {listed(list(table))}."
        )

    inputs = Inputs(
        formula, [n for n in chosen if n in numeric], [n for n in chosen if n not in numeric]
    )
    values, problems = inputs.read(table)
    is_classification = _is_classification(table, target, target in numeric, dataset.kind)
    answers = _classes(table[target]) if is_classification else read_numbers(table, target)
    for row in table.index[answers.isna()]:
        cell = table.at[row, target]
        problems.setdefault(
            row, (cell, "the target is empty" if is_gap(cell) else "the target is not one number")
        )
    if dataset.target_above is not None and not is_classification:
        for row in table.index[answers <= dataset.target_above]:
            problems.setdefault(
                row, (answers[row], f"the target is not above {dataset.target_above:g}")
            )
    if not formula and table.columns[0] not in (target, *inputs.categories):
        for row, cell in table.iloc[-5:, 0].items():
            if isinstance(cell, str) and _SUMMARY_ROW.fullmatch(cell):
                problems[row] = cell, "it sums up the other rows"

    quantity, unit = without_unit(target)
    unused = [name for name in free if name not in (target, *chosen)]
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


def formula_column(table: pd.DataFrame, typed: str | None) -> str | None:
    if typed:
        return None if typed.lower() == "none" else find_column(table, typed, "dataset.formula")
    shares = {name: _formula_shares(table[name]) for name in table}
    headed = [
        n
        for n in table
        if any(word in plain_name(n) for word in FORMULA_HEADINGS) and shares[n][0] > 0
    ]
    candidates = headed or [
        name for name, (read, compound) in shares.items() if read > 0.5 and compound > 0.25
    ]
    if len(candidates) > 1:
        raise DataError(
            f"These columns all hold formulas: {listed(candidates)}. Choose with dataset.formula."
        )
    return candidates[0] if candidates else None


def _formula_shares(cells: pd.Series) -> tuple[float, float]:
    """Return the shares of the cells that read as a formula, and as one of several elements."""
    sample = _sample(cells)
    sizes = np.array(
        [len(amounts) for amounts in Compositions.read(sample, Reading(True, True)).amounts] or [0]
    )
    # A few values over and over, such as BCC and FCC, are categories whatever they spell.
    varied = len(set(sample)) > min(len(sample) / 2, 10)
    return (sizes > 0).mean(), (sizes > 1).mean() * varied


def _sample(cells: pd.Series) -> list[object]:
    filled = cells.dropna()
    return [
        cell for cell in filled.iloc[:: max(len(filled) // _CELLS_SAMPLED, 1)] if not is_gap(cell)
    ]


def _is_numeric(table: pd.DataFrame, name: str) -> bool:
    cells = _sample(table[name])
    try:
        return (
            read_numbers(pd.DataFrame({name: cells}, dtype=object), name).notna().sum()
            > len(cells) / 2
        )
    except DataError:
        return True  # numbers with two readings, which matters only if the column is used


def _target_column(
    table: pd.DataFrame, typed: str | None, free: list[str], numeric: list[str]
) -> str:
    if typed:
        return find_column(table, typed, "dataset.target")
    possible = [name for name in free if _is_informative(table[name], name in numeric)]
    named = [name for name in possible if plain_name(name) == "target"]
    for candidates in (named, possible):
        if len(candidates) == 1:
            return candidates[0]
    raise DataError(
        f"Name the column to predict with dataset.target. The columns are: {listed(list(table))}."
    )


def _is_informative(cells: pd.Series, is_numeric: bool) -> bool:
    """Tell a measurement or category from a name, a note, a row counter or a constant."""
    filled = cells.dropna()
    distinct = filled.astype(str).str.casefold().nunique()
    if distinct < 2 or _ABOUT_THE_ROW.search(str(cells.name)):
        return False
    if is_numeric:
        texts = filled.astype(str).tolist()
        return len(texts) < 20 or all(
            texts != [str(n + first) for n in range(len(texts))] for first in (0, 1)
        )
    return distinct <= min(_MOST_CATEGORIES, max(len(filled) / 2, 2))


def _is_classification(table: pd.DataFrame, target: str, is_numeric: bool, kind: str) -> bool:
    if kind != "auto":
        return kind == "classification"
    distinct = {cell for cell in table[target] if not is_gap(cell)}
    if not is_numeric:
        if len({str(cell).casefold() for cell in distinct}) > max(len(table) / 2, 2):
            raise DataError(
                f"{target!r} holds neither numbers nor a few classes. Check dataset.target, or "
                "insist with dataset.kind=classification."
            )
        return True
    values = set(read_numbers(table, target).dropna())
    coded = all(value.is_integer() for value in values) and len(values) <= _MOST_CATEGORIES
    return values == {0, 1} or (coded and bool(_NAMES_A_CLASS.search(target)))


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
