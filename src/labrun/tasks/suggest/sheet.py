"""Reading a campaign's cells, which are indexed by their table ("" is the sheet) and row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs
from labrun.data.layout import EMPTY_TARGET, Layout
from labrun.data.tables.columns import listed, plain_name
from labrun.data.tables.headings import labels_the_row
from labrun.errors import DataError
from labrun.search.geometry import thinned

ADDED_COLUMNS = ("rank", "predicted", "uncertainty", "reasons")

_PENDING = {"pending", "inprogress", "planned", "queued"}
_IN_A_STATUS = {"running", "ongoing", "started"}  # elsewhere these may describe the experiment
_TICKS = {"x", "y", "yes", "true", "1", "✓"}
_ROWS_JUDGED = 3_000


def without_pending_marks(cells: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Find the rows that say `pending`, in place of a result or in any other column."""
    plain, marked = cells.copy(), np.zeros(len(cells), bool)
    for name, column in cells.items():
        if plain_name(name) == "pending":
            found = column.map(plain_name).isin(_TICKS | _PENDING)
        else:
            texts = (cell for cell in set(column) if isinstance(cell, str) and cell[-1:].isalpha())
            words = _PENDING | _IN_A_STATUS if labels_the_row(name) else _PENDING
            found = column.isin([text for text in texts if plain_name(text) in words])
        plain[name], marked = column.mask(found), marked | found.to_numpy()
    return plain, marked


def layout_of(cells: pd.DataFrame, dataset: UserTable) -> Layout:
    """Take as inputs only what is known of a candidate before it is measured."""
    is_own = cells.index.get_level_values(0) == ""
    own = cells[is_own].droplevel(0)
    others = cells.iloc[thinned(np.flatnonzero(~is_own), _ROWS_JUDGED)]
    layout = Layout.of(own, replace(dataset, kind="regression"), others)
    sample = pd.concat([own.drop(list(layout.summaries)), others], ignore_index=True)
    inputs, done = layout.inputs, sample[layout.target].notna()
    if done.any() and not sample[layout.target][done].astype(str).str.contains(r"\d").any():
        raise DataError(f"A search needs a target that is a number, and {layout.target!r} is not.")
    filled = sample[inputs.columns].notna() & ~sample[inputs.columns].map(roles.is_error)
    lacking = list(filled.columns[filled[~done].mean() < filled[done].mean() / 2])
    needed = inputs.columns if dataset.inputs or lacking == inputs.columns else [inputs.formula]
    if missing := [name for name in lacking if name in needed]:
        raise DataError(f"The candidates need values for {listed(missing)}.")
    ours = [name for name in inputs.columns if name in ADDED_COLUMNS and not dataset.inputs]
    kept = [each for each in inputs.representations if each.name not in lacking + ours]
    unused = list(dict.fromkeys(layout.unused + lacking + ours))
    return replace(layout, inputs=Inputs(kept), unused=unused)


def read_rows(
    cells: pd.DataFrame, tables: dict[str, pd.DataFrame], layout: Layout, dataset: UserTable
) -> tuple[pd.DataFrame, pd.Series, dict[int, tuple[object, str]]]:
    """Read each table alone, since each may write its numbers another way."""
    values, answers, problems = [], [], {}
    for place in cells.index.unique(0):
        headings = tables[place].attrs.get("headings", {})
        table = cells.loc[place].rename(columns=headings)
        table.attrs = tables[place].attrs
        inputs, results, found = layout.read(table, dataset.target_above, headings)
        for row, problem in (found if place else found | layout.summaries).items():
            if problem[1] != EMPTY_TARGET:
                problems[cells.index.get_loc((place, row))] = problem
        values.append(inputs)
        answers.append(results)
    return pd.concat(values, ignore_index=True), pd.concat(answers, ignore_index=True), problems
