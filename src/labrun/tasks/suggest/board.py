"""Where a campaign stands: which rows are measured, which pending, and which are candidates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.datasets import UserTable
from labrun.data.inputs import Inputs, all_numbers
from labrun.data.samples import Rejection, tally
from labrun.data.source import Source
from labrun.data.tables.columns import listed, plain_name
from labrun.data.user_table import EMPTY_TARGET, Layout, read_user_file
from labrun.errors import DataError
from labrun.materials import identity
from labrun.models.stored import with_features
from labrun.progress import Progress
from labrun.search.geometry import thinned
from labrun.tasks.suggest.candidates import other_tables
from labrun.tasks.suggest.config import MAX_CANDIDATES, Suggest

ADDED_COLUMNS = ("rank", "predicted", "uncertainty", "reasons")

_PENDING = {"pending", "running", "inprogress", "ongoing", "planned", "queued", "started"}
_TICKS = {"x", "y", "yes", "true", "1", "✓"}
_ROWS_JUDGED = 3_000


@dataclass(frozen=True)
class Board:
    """All rows of the sheet and the candidates, numbered from 0. The masks do not overlap."""

    source: Source
    layout: Layout
    cells: pd.DataFrame
    names: pd.Series
    identity: pd.DataFrame
    """The inputs, with a number for the material in place of its formula."""
    features: pd.DataFrame
    answers: pd.Series
    measured: np.ndarray
    pending: np.ndarray
    open: np.ndarray
    rejections: list[Rejection]


def keys(identities: pd.DataFrame) -> pd.Series:
    """Return a number for each row, equal for two that are one experiment."""
    rounded = identities.apply(
        lambda column: column.astype(np.float32) + 0 if column.dtype == float else column
    )
    return pd.util.hash_pandas_object(rounded, index=False)


def read_board(config: Suggest, progress: Progress) -> Board:
    with progress.stage("data"):
        sheet, source = read_user_file(config.dataset)
        formula = roles.formula_column(sheet, config.dataset.formula)
        tables = {"": sheet, **other_tables(config.candidates, sheet, formula)}
        cells = pd.concat(tables).astype(object)  # by where a row is, and its number there
        if len(cells) - len(sheet) > MAX_CANDIDATES or len(sheet) > MAX_CANDIDATES:
            raise DataError(f"There are more than the limit of {MAX_CANDIDATES:,} candidates.")
        plain, marked = _without_pending_marks(cells)
        layout = _layout(plain, replace(config.dataset, formula=formula or "none"))
        values, answers, problems = _read(plain, layout, config.dataset)
    features, identities = values, values
    if formula:
        with progress.stage("features"):
            featurizer = config.features.build(config.dataset.nominal, False)
            compositions = featurizer.read(values[formula])
            features = with_features(
                values, formula, featurizer, featurizer.featurize(compositions)
            )
            identities = values.assign(**{formula: identity.describe(compositions)["material"]})
        problems |= {i: (values[formula][i], why) for i, why in compositions.problems.items()}

    usable = ~values.index.isin(list(problems))
    measured = usable & answers.notna().to_numpy()
    pending = usable & ~measured & marked
    key, blank = keys(identities), usable & ~measured & ~pending
    # A row whose result cannot be read has been tried all the same.
    is_open = blank & ~(key.isin(key[~blank]) | key.duplicated()).to_numpy()
    rejections = [
        (
            cells.index[i][1],
            value,
            f"{reason} (in {place})" if (place := cells.index[i][0]) else reason,
        )
        for i, (value, reason) in problems.items()
    ]
    if not is_open.any():
        raise DataError(
            f"There is nothing left to suggest. Add rows with an empty {layout.target!r}, or set "
            f"candidates.path or candidates.template. {tally(rejections)}".strip()
        )
    names = layout.names(cells.droplevel(0)).reset_index(drop=True)
    cells = cells.reset_index(drop=True).assign(**values[layout.inputs.numbers])
    return Board(
        source, layout, cells, names, identities, all_numbers(features), answers,
        measured, pending, is_open, rejections,
    )  # fmt: skip


def _without_pending_marks(cells: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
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


def _layout(cells: pd.DataFrame, dataset: UserTable) -> Layout:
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


def _read(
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
