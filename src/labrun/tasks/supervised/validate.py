"""Scoring a table model for tuning, by cross-validation inside the training rows."""

from statistics import fmean

import numpy as np

from labrun.data.folds import Fold
from labrun.data.samples import Samples
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.fitting import Trainer
from labrun.tasks.supervised.targets import TargetData, load_targets


def validate(config: SupervisedConfig, progress: Progress, n_folds: int) -> Result:
    """Several targets are scored by the mean of their errors, each relative to its baseline's."""
    prepared, targets = load_targets(config, progress)
    trainer, first = Trainer(config, prepared, progress), targets[0].samples
    if several := len(targets) > 1:
        metric = "val/relative_error"
    elif first.is_classification:
        metric = "val/error_rate"
    else:
        metric = "val/mae_log10" if first.is_log else "val/mae"
    errors = []
    inner = (_inner_folds(target, config, n_folds) for target in targets)
    for number, folds in enumerate(zip(*inner, strict=False), start=1):
        for target, fold in zip(targets, folds, strict=True):
            fitted, held = map(target.samples.as_learned.take, fold)
            error = _error(trainer.fit(fitted).predict(held.inputs), held)
            errors.append(error / _baseline_error(fitted) if several else error)
        progress.step(number, {metric: fmean(errors)})
    return Result(first.title, {metric: fmean(errors)}, source=first.source)


def _inner_folds(target: TargetData, config: SupervisedConfig, n_folds: int) -> list[Fold]:
    (outer,), rows = target.folds.values(), target.samples.rows()
    if (validation := config.split.validation_rows(rows)) is not None:
        return [Fold(outer.train, validation)]
    folds = rows.take(outer.train).deal(n_folds, True, config.seed)
    return [Fold(outer.train[fitted], outer.train[held]) for fitted, held in folds]


def _error(predicted: np.ndarray, samples: Samples) -> float:
    measured = samples.target.to_numpy()
    return fmean(predicted != measured if samples.is_classification else abs(predicted - measured))


def _baseline_error(samples: Samples) -> float:
    guess = samples.target.mode()[0] if samples.is_classification else samples.target.mean()
    return _error(np.full(len(samples), guess), samples)
