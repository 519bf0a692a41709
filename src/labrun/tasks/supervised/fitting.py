"""Fitting on some rows and predicting others."""

import numpy as np
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.errors import DataError
from labrun.models.intervals import Calibration, predict_with_scale
from labrun.models.pipeline import classify, fit_pipeline
from labrun.progress import Progress
from labrun.tasks.sections.scores import Tested
from labrun.tasks.supervised.config import SupervisedConfig

# With this many errors, a 90% interval covers within about a point of its level.
_ENOUGH_ERRORS = 700


def fit(config: SupervisedConfig, train: Samples, progress: Progress) -> Pipeline:
    if train.target.nunique() < 2:
        raise DataError(
            f"{train.target.name} is {train.target.iloc[0]} in all {len(train)} training rows, "
            "so there is nothing to learn."
        )
    with progress.stage("fit"):
        return fit_pipeline(config.model, train, config.seed)


def predict_fold(pipeline: Pipeline, train: Samples, test: Samples) -> Tested:
    probabilities = scale = None
    if test.is_classification:
        predicted, probabilities = classify(pipeline, test.inputs)
    else:
        predicted, scale = predict_with_scale(pipeline, test.inputs)
        if not np.isfinite(predicted).all():
            raise DataError("The model diverged: some of its predictions are not numbers.")
    return Tested(
        test.names, test.target.to_numpy(), predicted, train.target.to_numpy(), probabilities, scale
    )


def calibration_of(folds: list[Tested]) -> Calibration:
    errors = np.concatenate([fold.measured - fold.predicted for fold in folds])
    return Calibration.of(
        errors, np.concatenate([fold.scale for fold in folds if fold.scale is not None])
    )


def calibrate_within(config: SupervisedConfig, train: Samples, progress: Progress) -> Calibration:
    """Calibrate on parts of the training rows, each predicted by a model that has not seen it."""
    tested: list[Tested] = []
    for fold in config.split.inner_folds(train.rows(), config.seed):
        fitted, held = map(train.take, fold)
        with progress.stage("calibration"):
            tested.append(
                predict_fold(fit_pipeline(config.model, fitted, config.seed), fitted, held)
            )
        if sum(len(part.measured) for part in tested) >= _ENOUGH_ERRORS:
            break
    return calibration_of(tested)
