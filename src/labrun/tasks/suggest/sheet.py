"""Reading a campaign's cells, which are indexed by their table ("" is the sheet) and row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs
from labrun.data.layout import EMPTY_TARGET, Layout
from labrun.data.representations import Problems
from labrun.data.tables.columns import listed, plain_name
from labrun.data.tables.headings import labels_the_row
from labrun.data.tables.numbers import NumberFormat, read_measurements
from labrun.errors import DataError
from labrun.search.geometry import thinned

# For each mark: the words that count in any column, and those that count in a status or a note,
# since elsewhere they may describe the experiment.
_MARKS = {
    "pending": ({"pending", "inprogress", "planned", "queued"}, {"running", "ongoing", "started"}),
    "failed": ({"failed", "fail", "failure"}, set()),
}
_TICKS = {"x", "y", "yes", "true", "1", "✓"}
_ROWS_JUDGED = 3_000


def added_columns(names: list[str]) -> list[str]:
    """Return the columns that are named like those which suggestions.csv adds."""
    added = {"rank", "reasons", "chance_within_limits", "chance_of_success"}
    for kind in ("predicted", "uncertainty"):
        added |= {kind, *(f"{kind} {name}" for name in names)}
    return [name for name in names if name in added]


def pasted_columns(names: list[str]) -> list[str]:
    """Return the added columns, if rows of an earlier suggestions.csv were pasted in whole."""
    return added_columns(names) if {"rank", "reasons"} <= set(names) else []


def without_marks(cells: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Find the rows that say `pending` or `failed`, in place of a result or in any other column."""
    plain, marks = cells.copy(), pd.DataFrame(False, range(len(cells)), list(_MARKS))
    for name, column in cells.items():
        texts = [cell for cell in set(column) if isinstance(cell, str) and cell[-1:].isalpha()]
        meanings = {text: plain_name(text) for text in texts}
        for mark, (words, in_a_status) in _MARKS.items():
            if plain_name(name) == mark:
                found = column.map(plain_name).isin(_TICKS | words)
            else:
                words = words | in_a_status if labels_the_row(name) else words
                found = column.isin([text for text in texts if meanings[text] in words])
            plain[name] = plain[name].mask(found)
            marks[mark] |= found.to_numpy()
    return plain, marks


def statuses(targets: pd.DataFrame, marks: pd.DataFrame, rejected: list[int]) -> pd.Series:
    """Return "measured", "failed", "pending" or "" for each row."""
    filled = targets.notna()
    conditions = {
        "failed": marks.failed & ~filled.all(axis="columns"),
        "pending": marks.pending & ~filled.all(axis="columns"),
        "measured": _has_a_result(filled, filled.drop(rejected).all()),
    }
    return pd.Series(np.select(list(conditions.values()), list(conditions), ""))


def _has_a_result(filled: pd.DataFrame, is_full: pd.Series) -> pd.Series:
    """A target that even the candidates have, such as a price, does not make a row measured."""
    return filled.loc[:, ~is_full | is_full.all()].any(axis="columns")


def layout_of(
    cells: pd.DataFrame, dataset: UserTable, outcomes: list[str], varied: list[str]
) -> Layout:
    """Take as inputs only what is known of a candidate before it is measured.

    `outcomes` are the named targets and limited columns, and `varied` the columns with ranges.
    """
    is_own = cells.index.get_level_values(0) == ""
    own = cells[is_own].droplevel(0)
    others = cells.iloc[thinned(np.flatnonzero(~is_own), _ROWS_JUDGED)]
    targets, limited = outcomes[: len(dataset.targets)], outcomes[len(dataset.targets) :]
    ignored = [*dataset.ignore, *targets[1:], *(n for n in limited if cells[n].isna().any())]
    settings = replace(dataset, kind="regression", ignore=ignored)
    layout = Layout.of(own, settings, others)
    if dataset.inputs is None and (passed_over := [n for n in varied if n in layout.unused]):
        # A column with a range is an input, even if it looks like a counter.
        settings = replace(settings, inputs=layout.inputs.columns + passed_over)
        layout = Layout.of(own, settings, others)
    if both := [name for name in targets if name in layout.inputs.columns]:
        raise DataError(f"{both[0]!r} cannot be both a target and an input.")
    sample = pd.concat([own.drop(list(layout.summaries)), others], ignore_index=True)
    inputs, targets = layout.inputs, targets or [layout.target]
    for name in dict.fromkeys([*targets, *limited]):
        if len(texts := sample[name].dropna().astype(str)) and not texts.str.contains(r"\d").any():
            raise DataError(f"A search needs a target that is a number, and {name!r} is not.")
    done = _has_a_result(sample[targets].notna(), sample[targets].notna().all())
    filled = sample[inputs.columns].notna() & ~sample[inputs.columns].map(roles.is_error)
    usual = filled[done] if done.any() else filled[: len(own)]
    lacking = list(filled.columns[filled[~done].mean() < usual.mean() / 2])
    needed = inputs.columns if dataset.inputs or lacking == inputs.columns else [inputs.formula]
    if missing := [name for name in lacking if name in needed]:
        raise DataError(f"The candidates need values for {listed(missing)}.")
    ours = [] if dataset.inputs else [n for n in added_columns(list(cells)) if n in inputs.columns]
    kept = [each for each in inputs.representations if each.name not in lacking + ours]
    unused = list(dict.fromkeys(layout.unused + lacking + ours))
    return replace(layout, inputs=Inputs(kept), unused=unused)


def read_rows(
    cells: pd.DataFrame,
    tables: dict[str, pd.DataFrame],
    layout: Layout,
    outcomes: list[str],
    dataset: UserTable,
) -> tuple[pd.DataFrame, pd.DataFrame, Problems]:
    """Read each table alone, since each may write its numbers another way."""
    values, results, problems = [], [], {}
    formats: dict[str, NumberFormat] = {}
    for place in cells.index.unique(0):
        headings = tables[place].attrs.get("headings", {})
        table = cells.loc[place].rename(columns=headings)
        table.attrs = tables[place].attrs
        inputs, answers, found = layout.read(table, dataset.target_above, headings)
        found = {row: problem for row, problem in found.items() if problem[1] != EMPTY_TARGET}
        values.append(inputs)
        results.append(answers.to_frame(outcomes[0]))
        for name in outcomes[1:]:
            heading = headings.get(name, name)
            read = read_measurements(table, heading, formats.get(name))
            formats.setdefault(name, read.format)
            results[-1][name] = read.values
            found = {
                r: (table[heading][r], f"{name} {why}") for r, why in read.faults.items()
            } | found
        for row, problem in (found if place else found | layout.summaries).items():
            problems[cells.index.get_loc((place, row))] = problem
    return pd.concat(values, ignore_index=True), pd.concat(results, ignore_index=True), problems
