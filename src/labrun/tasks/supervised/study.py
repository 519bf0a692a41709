"""Fit, test and explain a model of a table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.explain.attribution import Attribution
from labrun.explain.pipelines import explain
from labrun.figures.training import curves
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.sections.classification import add_classification
from labrun.tasks.sections.data import add_data
from labrun.tasks.sections.importance import add_importance
from labrun.tasks.sections.regression import add_regression
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.fitting import calibrate_within, calibration_of, fit, predict_fold
from labrun.tasks.supervised.prepare import prepare


@dataclass(frozen=True)
class Study:
    """The result, with what sequential learning goes on from."""

    result: Result
    samples: Samples
    importance: pd.Series | None


def study(config: SupervisedConfig, progress: Progress) -> Study:
    prepared = prepare(config.dataset, config.features, progress)
    samples = prepared.samples.draw(config.dataset.n_rows, config.seed, "dataset.n_rows")
    folds = config.split.folds(samples.rows(), config.seed)
    held_out = not folds[0].holds_nothing_out
    has_intervals = held_out and not samples.is_classification
    tested, explained = [], []
    for number, fold in enumerate(folds, start=1):
        train, test = samples.take(fold.train), samples.take(fold.test)
        with progress.about(f"fold {number} of {len(folds)}" if len(folds) > 1 else ""):
            pipeline = fit(config, train, progress)
            tested.append(predict_fold(pipeline, train, test))
            if config.coverage and has_intervals:
                tested[-1] = replace(
                    tested[-1], calibration=calibrate_within(config, train, progress)
                )
            if config.shap.enabled:
                with progress.stage("shap"):
                    explained.append(
                        explain(pipeline, train, test, config.shap, 1 / len(folds), config.seed)
                    )
    if len(folds) > 1:
        train = samples
        pipeline = fit(config, train, progress)

    result = Result(samples.title, notes=list(samples.notes), source=samples.source)
    result.model = prepared.predictor(
        pipeline, train, calibration_of(tested) if has_intervals else None
    )
    if not held_out:
        result.notes.append("The test rows are the training rows: this shows fit, not prediction.")
    if samples.is_classification:
        add_classification(result, tested, "rows", held_out)
    else:
        add_regression(result, tested, samples.target_label, samples.unit)
    _add_training(result, pipeline, train, progress)
    importance = None
    if explained:
        label = "" if samples.is_classification else samples.target_label
        importance = add_importance(
            result, Attribution.joined(explained), config.shap.threshold, label
        )
        if hasattr(pipeline[-1], "kernel_"):
            result.sections[-1].text += " The values explain the blend's forest, by its mean."
    add_data(result, len(prepared.samples), len(samples), samples.rejections, "rows")
    return Study(result, samples, importance)


def _add_training(result: Result, pipeline: Pipeline, train: Samples, progress: Progress) -> None:
    """Log what the fit itself came to, as far as the estimator keeps it."""
    estimator = getattr(pipeline[-1], "regressor_", pipeline[-1])
    if train.is_classification:
        result.metrics["train/accuracy"] = pipeline.score(train.inputs, train.target)
    if losses := getattr(estimator, "loss_curve_", None):
        for epoch, loss in enumerate(losses, start=1):
            progress.step(epoch, {"train/loss": loss})
        result.sections[-1].charts["loss.png"] = curves({"training": losses}, "Loss")
    elif isinstance(loss := getattr(estimator, "loss_", None), float | np.floating):
        result.metrics["train/loss"] = float(loss)
