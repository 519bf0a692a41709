"""Scoring a table model for tuning, by cross-validation inside the training rows."""

from statistics import fmean

from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.fitting import Trainer
from labrun.tasks.supervised.prepare import prepare


def validate(config: SupervisedConfig, progress: Progress, n_folds: int) -> Result:
    prepared = prepare(config.dataset, config.features, progress)
    trainer = Trainer(config, prepared, progress)
    samples = prepared.samples.draw(config.dataset.n_rows, config.seed, "dataset.n_rows")
    rows = samples.rows()
    (outer,) = config.split.folds(rows, config.seed)
    metric, errors = "val/error_rate" if samples.is_classification else "val/mae", []
    for number, fold in enumerate(rows.take(outer.train).deal(n_folds, True, config.seed), start=1):
        fitted, held = (samples.take(outer.train[part]) for part in fold)
        predicted, measured = trainer.fit(fitted).predict(held.inputs), held.target.to_numpy()
        errors.append(
            fmean(predicted != measured if samples.is_classification else abs(predicted - measured))
        )
        progress.step(number, {metric: fmean(errors)})
    return Result(samples.title, {metric: fmean(errors)}, source=samples.source)
