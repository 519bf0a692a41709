"""Each target's rows and folds. Several targets share their features and their folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from labrun.data import given
from labrun.data.datasets import UserTable
from labrun.data.folds import Fold
from labrun.data.samples import Samples, drawn
from labrun.data.splits import Given
from labrun.errors import ConfigError, DataError
from labrun.models.scales import is_log_scale, log_note
from labrun.progress import Progress
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.prepare import Prepared, featurize


@dataclass(frozen=True)
class TargetData:
    samples: Samples
    folds: dict[int, Fold]
    """By their number. A fold that holds no test row of this target is missing."""
    usable_rows: int
    """Before `dataset.n_rows` drew from them."""


def load_targets(config: SupervisedConfig, progress: Progress) -> tuple[Prepared, list[TargetData]]:
    with progress.stage("data"):
        loaded = _load(config)
    joined = _joined(loaded)
    prepared = featurize(joined, config.dataset, config.features, progress)
    usable = [_with_features(own, prepared.samples, len(joined.rejections)) for own in loaded]
    if isinstance(config.split, Given):
        usable = [given.settled(samples) for samples in usable]
    usable = [_with_scale(samples, config.dataset.scale) for samples in usable]
    if config.dataset.scale == "log" and not any(samples.is_log for samples in usable):
        raise DataError("dataset.scale=log needs a target that is a number, not a class.")
    rows = _union([samples.target for samples in usable]).index
    shared = _drawn(prepared.samples.only(rows), config)
    folds = config.split.folds(shared.rows(), config.seed)
    return prepared, [_in_folds(samples, shared.target.index, folds) for samples in usable]


def _load(config: SupervisedConfig) -> list[Samples]:
    dataset, split = config.dataset, config.split
    if not isinstance(dataset, UserTable):
        return [dataset.load()]
    if isinstance(split, Given) and split.column:
        parts = given.read_parts(dataset, split.column)
        loaded = _each_target(replace(dataset, ignore=[*dataset.ignore, str(parts.name)]))
        if parts.name in (*loaded[0].inputs, *(each.heading for each in loaded)):
            raise ConfigError(f"{parts.name!r} is split.column, so it is no input or target.")
        return [given.with_parts(samples, parts) for samples in loaded]
    loaded = _each_target(dataset)
    if isinstance(split, Given) and split.test:
        loaded = [
            given.with_test_file(samples, dataset, split.test, split.sheet) for samples in loaded
        ]
        source = replace(loaded[0].source, sha256=config.data_checksum())
        return [replace(samples, source=source) for samples in loaded]
    return loaded


def _each_target(dataset: UserTable) -> list[Samples]:
    names: list[Any] = dataset.targets
    if len(names) < 2:
        return [dataset.load()]
    loaded = [replace(dataset, target=names[i:] + names[:i]).load() for i in range(len(names))]
    headings = [samples.heading for samples in loaded]
    if len(set(headings)) < len(headings):
        raise ConfigError("dataset.target names a column twice.")
    inputs = [set(samples.inputs) for samples in loaded]
    if both := sorted(set(headings) & set.union(*inputs)):
        raise DataError(f"{both[0]!r} cannot be both a target and an input.")
    # A column that repeats one target, such as its error bars, is no input to the others either.
    if repeats := sorted(set.union(*inputs) - set.intersection(*inputs) - set(dataset.ignore)):
        return _each_target(replace(dataset, ignore=[*dataset.ignore, *repeats]))
    return loaded


def _joined(loaded: list[Samples]) -> Samples:
    """Return the rows that have any target. Folds are stratified by the first, if it is a class."""
    first = loaded[0]
    if len(loaded) == 1:
        return first
    columns: dict[str, Any] = {"twins": None} | {
        name: _union([vars(samples)[name] for samples in loaded])
        for name in ("inputs", "names", "twins", "families", "parts")
        if all(vars(samples)[name] is not None for samples in loaded)
    }
    target = first.target.reindex(columns["inputs"].index)
    target = target.fillna("") if first.is_classification else target
    return replace(first, target=target, **columns)


def _union(parts: list[Any]) -> Any:
    """Join series or tables that share some rows, in the order of the files."""
    rows = pd.concat(parts)
    rows = rows[~rows.index.duplicated()]
    return rows.iloc[np.lexsort((abs(rows.index), rows.index < 0))]


def _with_features(own: Samples, featurized: Samples, earlier_rejections: int) -> Samples:
    shared = featurized.only(own.target.index)
    added = [each for each in featurized.rejections[earlier_rejections:] if each[0] in own.target]
    return replace(
        own,
        inputs=shared.inputs,
        target=own.target.loc[shared.target.index],
        names=shared.names,
        twins=shared.twins,
        families=shared.families,
        parts=shared.parts,
        rejections=(*own.rejections, *added),
    )


def _with_scale(samples: Samples, setting: str) -> Samples:
    if samples.is_classification or not is_log_scale(setting, samples.target):
        return samples
    return replace(samples, is_log=True, notes=(*samples.notes, log_note(str(samples.target.name))))


def _drawn(samples: Samples, config: SupervisedConfig) -> Samples:
    """A given split keeps all its held-out rows, so `dataset.n_rows` counts training rows."""
    count = config.dataset.n_rows
    if samples.parts is None or count is None:
        return samples.draw(count, config.seed, "dataset.n_rows")
    training = np.flatnonzero(samples.parts == "train")
    training = training[drawn(len(training), count, config.seed, "dataset.n_rows")]
    return samples.take(np.r_[training, np.flatnonzero(samples.parts != "train")])


def _in_folds(samples: Samples, rows: pd.Index, folds: list[Fold]) -> TargetData:
    """Narrow folds of the shared rows to those that have this target."""
    positions = samples.target.index.get_indexer(rows)
    has_target = positions >= 0
    new_position = has_target.cumsum() - 1
    narrowed = (Fold(*(new_position[part[has_target[part]]] for part in fold)) for fold in folds)
    own = {number: fold for number, fold in enumerate(narrowed, start=1) if len(fold.test)}
    if len(own) < min(len(folds), 2) or not all(len(fold.train) for fold in own.values()):
        raise DataError(
            f"The {has_target.sum()} rows that have {samples.target.name!r} all fall on one side "
            "of the split. Run that target alone, or choose another split."
        )
    return TargetData(samples.take(positions[has_target]), own, len(samples))
