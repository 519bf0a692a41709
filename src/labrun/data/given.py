"""A table's own split, from a test file or from a column.

The rows of a test file have negative numbers, which tells them from the training file's.
"""

from dataclasses import replace

import pandas as pd

from labrun import paths
from labrun.data.config import UserTableConfig
from labrun.data.inputs import keys
from labrun.data.labels import PARTS
from labrun.data.matching import find_headings, spelt_as
from labrun.data.representations import Number, spelling
from labrun.data.samples import Samples
from labrun.data.tables.columns import find_column, listed
from labrun.data.tables.reader import read_table
from labrun.data.tables.summaries import summary_rows
from labrun.data.user_table import read_user_file
from labrun.errors import DataError

_YES, _NO = ("1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")


def read_parts(dataset: UserTableConfig, column: str) -> pd.Series:
    """Return each row's part, under the column's heading. An empty cell gives a gap."""
    table = read_user_file(dataset)[0]
    heading = find_column(table, column, "split.column")
    words, meanings = table[heading].map(spelling), dict(PARTS)
    for named, other in (("train", "test"), ("test", "train")):
        if named in heading.lower() and other not in heading.lower():  # such as is_test
            meanings |= dict.fromkeys(_YES, named) | dict.fromkeys(_NO, other)
    if unknown := sorted(set(words) - {"", *meanings}):
        raise DataError(
            f"split.column={column} must hold train, val or test, not {listed(unknown[:5])}. Under "
            "a heading such as is_test, 1 and 0 will do. For folds, use split=grouped with "
            "dataset.group."
        )
    return words.map(meanings)


def with_parts(samples: Samples, parts: pd.Series) -> Samples:
    own = parts.loc[samples.target.index]
    empty = dict.fromkeys(own.index[own.isna()], (None, f"{parts.name} is empty"))
    return replace(samples, parts=own).reject(empty)


def with_test_file(
    samples: Samples, dataset: UserTableConfig, path: str, sheet: str | None
) -> Samples:
    """Add the test file's rows, read with the training file's units and decimal marks."""
    layout, file = samples.layout, paths.absolute(path)
    assert layout
    names = [*layout.inputs.columns, layout.target]
    table = read_table(file, sheet, names, likely_encoding=dataset.encoding)
    headings = find_headings(table, names, samples.formula, f"The test file {file.name}")
    values, answers, problems = layout.read(table, dataset.target_above, headings)
    numbers = values[layout.inputs.named(Number)]
    if samples.is_classification:
        answers = spelt_as(answers, samples.target.unique())
    else:
        numbers = numbers.assign(**{layout.target: answers})
    for row, cell in summary_rows(table, numbers).items():
        problems[row] = cell, "it sums up the other rows"

    def joined(own: pd.Series, added: pd.Series) -> pd.Series:
        return pd.concat([own, added.set_axis(-added.index)]).rename(own.name)

    ours = {heading: name for name, heading in headings.items()}
    target = joined(samples.target, answers)
    return replace(
        samples,
        inputs=pd.concat([samples.inputs, values.set_axis(-values.index)]),
        target=target,
        names=joined(samples.names, layout.names(table.rename(columns=ours))),
        twins=None if samples.twins is None else samples.twins.reindex(target.index),
        families=None,
        parts=pd.Series("train", target.index).mask(target.index < 0, "test"),
    ).reject({-row: problem for row, problem in problems.items()})


def settled(samples: Samples) -> Samples:
    """Set aside the training rows that are copies of held-out rows, and note what was done.

    The samples' inputs are features by now, so a copy may spell its formula differently.
    """
    assert samples.parts is not None
    is_training = samples.parts == "train"
    key = keys(pd.concat([samples.inputs, samples.target], axis="columns", ignore_index=True))
    copies = samples.names[is_training & key.isin(key[~is_training])]
    if is_training.all() or len(copies) == is_training.sum():
        lacking = "to test on" if is_training.all() else "to train on that are not held out too"
        raise DataError(f"split=given leaves {samples.target.name!r} no usable rows {lacking}.")
    kept = samples.reject({row: (n, "it is a copy of a held-out row") for row, n in copies.items()})
    notes = [f"Not trained on, because they are copies of held-out rows: {len(copies):,} rows."]
    rejections = tuple(
        (abs(row), value, f"{reason} (in the test file)" if row < 0 else reason)
        for row, value, reason in kept.rejections
    )
    return replace(kept, notes=(*kept.notes, *notes[: len(copies)]), rejections=rejections)


def on_both_sides(train: Samples, test: Samples) -> pd.DataFrame:
    """List the test rows whose material or sample is among the training rows too."""
    if train.twins is None or test.twins is None:
        return pd.DataFrame()
    first = pd.Series(train.twins.index, train.twins).groupby(level=0).first()
    shared = test.twins[test.twins.isin(first.index)]
    return pd.DataFrame(
        {
            "test_row": abs(shared.index),
            "name": test.names[shared.index].to_numpy(),
            "training_row": shared.map(first).to_numpy(),
        }
    )
