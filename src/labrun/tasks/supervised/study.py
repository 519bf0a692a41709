"""Fit, test and explain a model of a table."""

from dataclasses import dataclass, replace

import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline

from labrun.data.given import on_both_sides
from labrun.data.samples import Samples
from labrun.explain.attribution import Attribution
from labrun.explain.pipelines import explain
from labrun.figures.training import curves
from labrun.models.target import TargetModel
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
from labrun.tasks.supervised.merging import merged, metric_of, target_keys, target_names
from labrun.tasks.supervised.targets import TargetData, load_targets


@dataclass(frozen=True)
class Study:
    """The result, with the rows and the feature ranking that sequential learning uses."""

    result: Result
    samples: Samples
    importance: pd.Series | None


def study(config: SupervisedConfig, progress: Progress) -> Study:
    """With several targets, the rows and the ranking are those of the first."""
    prepared, targets = load_targets(config, progress)
    trainer, names = Trainer(config, prepared, progress), target_names([t.samples for t in targets])
    keys = target_keys(names) if len(names) > 1 else [""]
    studies, models = {}, []
    for name, key, target in zip(names, keys, targets, strict=True):
        studies[name], model = _study_target(trainer, target, name, key)
        models.append(model)
    first, result = studies[names[0]], merged({name: s.result for name, s in studies.items()})
    result.model = trainer.predictor(models, first.samples)
    return replace(first, result=result)


def _study_target(
    trainer: Trainer, target: TargetData, name: str, key: str
) -> tuple[Study, TargetModel]:
    config, progress, samples, folds = (
        trainer.config,
        trainer.progress,
        target.samples,
        target.folds,
    )
    held_out = not any(fold.holds_nothing_out for fold in folds.values())
    has_intervals = held_out and not samples.is_classification
    result = Result(samples.title, notes=list(samples.notes), source=samples.source)
    tested: list[FoldPredictions] = []
    explained: list[Attribution] = []

    def fit_and_test(number: int) -> tuple[Pipeline, Samples]:
        train, test = map(samples.take, folds[number])
        pipeline = trainer.fit(train)
        tested.append(replace(predict_fold(pipeline, train, test), number=number))
        if config.shap.enabled:
            with progress.stage("shap"):
                settings = config.shap, 1 / len(folds), config.seed
                explained.append(explain(pipeline, train, test.as_learned, *settings))
        if samples.parts is not None:
            _add_given_split(result, samples.parts, train, test)
        return pipeline, train

    if len(folds) == 1:
        pipeline, train = fit_and_test(1)
        if config.coverage and has_intervals:
            tested = [replace(tested[0], calibration=trainer.calibrate_within(train))]
    else:
        for number in folds:
            with progress.about(f"{key} fold {number} of {max(folds)}".strip()):
                fit_and_test(number)
        if config.coverage and has_intervals:
            tested = cross_calibrated(tested)
        pipeline, train = trainer.fit(samples), samples

    if set(samples.inputs) <= set(trainer.prepared.raw):
        result.unused_settings.add("features")
    if not held_out:
        result.notes.append("The test rows are the training rows: this shows fit, not prediction.")
    if samples.is_classification:
        add_classification(result, tested, "rows", held_out)
    else:
        add_regression(result, tested, samples.target_label, samples.unit)
    _add_training(result, pipeline, train, progress, key)
    importance = None
    if explained:
        label = "" if samples.is_classification else samples.as_learned.target_label
        importance = add_importance(
            result, Attribution.joined(explained), config.shap.threshold, label
        )
    add_data(result, target.usable_rows, len(samples), samples.rejections, "rows")
    calibration = calibration_of(tested, train.target.to_numpy()) if has_intervals else None
    model = trainer.target_model(name, pipeline, train, calibration)
    return Study(result, samples, importance), model


def _add_given_split(result: Result, parts: pd.Series, train: Samples, test: Samples) -> None:
    if count := (parts == "val").sum():
        result.notes.append(
            f"The {count:,} validation rows are not trained on. Only tuning uses them."
            if (parts == "test").any()
            else "There are no test rows, so the validation rows are tested."
        )
    shared = on_both_sides(train, test)
    if train.twins is not None:
        result.metrics["data/on_both_sides"] = len(shared)
    if len(shared):
        result.tables["on_both_sides.csv"] = shared
        result.notes.append(
            f"On both sides of the split: {len(shared):,} of the {len(test):,} test rows have the "
            f"{'material' if test.formula else 'inputs or sample'} of a training row, so the "
            "scores may be too good. See on_both_sides.csv."
        )


def _add_training(
    result: Result, pipeline: Pipeline, train: Samples, progress: Progress, key: str
) -> None:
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
            progress.step(epoch, {metric_of(key, "train/loss"): loss})
        result.sections[-1].charts["loss.png"] = curves({"training": estimator.loss_curve_}, "Loss")
