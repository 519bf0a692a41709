"""Fit, test and explain a model of a table."""

from dataclasses import dataclass, replace

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline

from labrun.data.folds import Fold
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
from labrun.tasks.sections.scores import FoldPredictions
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.fitting import (
    Trainer,
    calibration_of,
    cross_calibrated,
    predict_fold,
)
from labrun.tasks.supervised.prepare import prepare


@dataclass(frozen=True)
class Study:
    """The result, with the rows and the feature ranking that sequential learning uses."""

    result: Result
    samples: Samples
    importance: pd.Series | None


def study(config: SupervisedConfig, progress: Progress) -> Study:
    prepared = prepare(config.dataset, config.features, progress)
    samples = prepared.samples.draw(config.dataset.n_rows, config.seed, "dataset.n_rows")
    folds = config.split.folds(samples.rows(), config.seed)
    held_out = not folds[0].holds_nothing_out
    has_intervals = held_out and not samples.is_classification
    trainer = Trainer(config, prepared, progress)
    tested: list[FoldPredictions] = []
    explained: list[Attribution] = []

    def fit_and_test(fold: Fold) -> tuple[Pipeline, Samples]:
        train, test = samples.take(fold.train), samples.take(fold.test)
        pipeline = trainer.fit(train)
        tested.append(predict_fold(pipeline, train, test))
        if config.shap.enabled:
            with progress.stage("shap"):
                share = 1 / len(folds)
                explained.append(explain(pipeline, train, test, config.shap, share, config.seed))
        return pipeline, train

    if len(folds) == 1:
        pipeline, train = fit_and_test(folds[0])
        if config.coverage and has_intervals:
            tested = [replace(tested[0], calibration=trainer.calibrate_within(train))]
    else:
        for number, fold in enumerate(folds, start=1):
            with progress.about(f"fold {number} of {len(folds)}"):
                fit_and_test(fold)
        if config.coverage and has_intervals:
            tested = cross_calibrated(tested)
        pipeline, train = trainer.fit(samples), samples

    result = Result(samples.title, notes=list(samples.notes), source=samples.source)
    result.model = trainer.predictor(
        pipeline, train, calibration_of(tested) if has_intervals else None
    )
    if samples.formula is None:
        result.unused_settings.add("features")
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
    add_data(result, len(prepared.samples), len(samples), samples.rejections, "rows")
    return Study(result, samples, importance)


def _add_training(result: Result, pipeline: Pipeline, train: Samples, progress: Progress) -> None:
    """Log the accuracy on the training rows, and a network's loss."""
    estimator = pipeline[-1]
    if isinstance(estimator, TransformedTargetRegressor):
        estimator = estimator.regressor_
    if train.is_classification:
        result.metrics["train/accuracy"] = pipeline.score(train.inputs, train.target)
    if not isinstance(estimator, MLPClassifier | MLPRegressor):
        return
    if estimator.solver == "lbfgs":  # it has no epochs
        result.metrics["train/loss"] = float(estimator.loss_)
    else:
        for epoch, loss in enumerate(estimator.loss_curve_, start=1):
            progress.step(epoch, {"train/loss": loss})
        result.sections[-1].charts["loss.png"] = curves({"training": estimator.loss_curve_}, "Loss")
