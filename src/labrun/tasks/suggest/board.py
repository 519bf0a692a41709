"""Where a campaign stands: which rows are measured, which pending, and which are candidates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from labrun.data import roles
from labrun.data.inputs import all_numbers, keys
from labrun.data.layout import Layout
from labrun.data.representations import Number
from labrun.data.samples import Rejection, tally
from labrun.data.source import Source
from labrun.data.user_table import read_user_file
from labrun.errors import DataError
from labrun.progress import Progress
from labrun.tasks.suggest.candidates import other_tables
from labrun.tasks.suggest.config import MAX_CANDIDATES, Suggest
from labrun.tasks.suggest.sheet import layout_of, read_rows, without_pending_marks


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


def read_board(config: Suggest, progress: Progress) -> Board:
    with progress.stage("data"):
        sheet, source = read_user_file(config.dataset, may_be_empty=True)
        source = replace(source, sha256=config.files_checksum())  # the candidates count too
        formula = roles.formula_column(sheet, config.dataset.formula)
        tables = {
            "": sheet,
            **other_tables(config.candidates, sheet, formula, config.dataset.encoding),
        }
        cells = pd.concat(tables).astype(object)  # by where a row is, and its number there
        if len(cells) - len(sheet) > MAX_CANDIDATES or len(sheet) > MAX_CANDIDATES:
            raise DataError(f"There are more than the limit of {MAX_CANDIDATES:,} candidates.")
        plain, marked = without_pending_marks(cells)
        plain.attrs = sheet.attrs
        layout = layout_of(plain, replace(config.dataset, formula=formula or "none"))
        values, answers, problems = read_rows(plain, tables, layout, config.dataset)
    with progress.stage("features"):
        featurizer = config.features.build(config.dataset.nominal, False)
        encoding = layout.inputs.featurized_by(featurizer).encode(values)
    features, identities = encoding.features, encoding.identity
    problems |= encoding.problems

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
    cells = cells.reset_index(drop=True).assign(**values[layout.inputs.named(Number)])
    return Board(
        source, layout, cells, names, identities, all_numbers(features), answers,
        measured, pending, is_open, rejections,
    )  # fmt: skip
