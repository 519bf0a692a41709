"""Reading a campaign's cells, which are indexed by their table ("" is the sheet) and row."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs
from labrun.data.tables.columns import listed, plain_name
from labrun.data.user_table import EMPTY_TARGET, Layout
from labrun.errors import DataError
from labrun.search.geometry import thinned

ADDED_COLUMNS = ("rank", "predicted", "uncertainty", "reasons")

_PENDING = {"pending", "running", "inprogress", "ongoing", "planned", "queued", "started"}
_TICKS = {"x", "y", "yes", "true", "1", "✓"}
_ROWS_JUDGED = 3_000


def without_pending_marks(cells: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """Find the rows that say `pending` in place of a result, or in a status or note."""
    plain, marked = cells.copy(), np.zeros(len(cells), bool)
    for name, column in cells.items():
        words = _PENDING | _TICKS if plain_name(name) == "pending" else _PENDING
        short = (cell for cell in column.dropna().unique() if not str(cell)[:-1][-1:].isdigit())
        if marks := [cell for cell in short if plain_name(cell) in words]:
            found = column.isin(marks)
            rest = pd.DataFrame({name: column[~found]})
            if (
                roles.labels_the_row(name)
                or rest[name].isna().all()
                or roles.holds_numbers(rest, name)
            ):
                plain[name], marked = column.mask(found), marked | found.to_numpy()
    return plain, marked


def layout_of(cells: pd.DataFrame, dataset: UserTable) -> Layout:
    """Take as inputs only what is known of a candidate before it is measured."""
    own = np.flatnonzero(cells.index.get_level_values(0) == "")
    others = thinned(np.arange(len(own), len(cells)), _ROWS_JUDGED)
    sample = cells.iloc[[*own, *others]].reset_index(drop=True)
    layout = Layout.of(sample, replace(dataset, kind="regression"))
    inputs, done = layout.inputs, sample[layout.target].notna()
    if done.any() and not roles.holds_numbers(sample, layout.target):
        raise DataError(f"A search needs a target that is a number, and {layout.target!r} is not.")
    filled = sample[inputs.columns].notna()
    lacking = list(filled.columns[filled[~done].mean() < filled[done].mean() / 2])
    needed = inputs.columns if dataset.inputs or lacking == inputs.columns else [inputs.formula]
    if missing := [name for name in lacking if name in needed]:
        raise DataError(f"The candidates need values for {listed(missing)}.")
    ours = [name for name in inputs.columns if name in ADDED_COLUMNS and not dataset.inputs]
    numbers, categories = (
        [name for name in names if name not in lacking + ours]
        for names in (inputs.numbers, inputs.categories)
    )
    return replace(
        layout,
        inputs=Inputs(inputs.formula, numbers, categories),
        unused=list(dict.fromkeys(layout.unused + lacking + ours)),
    )


def read_rows(
    cells: pd.DataFrame, layout: Layout, dataset: UserTable
) -> tuple[pd.DataFrame, pd.Series, dict[int, tuple[object, str]]]:
    """Read each table alone, since each may write its numbers another way."""
    values, answers, problems = [], [], {}
    for place in cells.index.unique(0):
        inputs, results, found = layout.read(cells.loc[place], dataset.target_above)
        for row, problem in found.items():
            if problem[1] != EMPTY_TARGET:
                problems[cells.index.get_loc((place, row))] = problem
        values.append(inputs)
        answers.append(results)
    return pd.concat(values, ignore_index=True), pd.concat(answers, ignore_index=True), problems
