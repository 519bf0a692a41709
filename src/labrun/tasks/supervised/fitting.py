"""Fitting on some rows and predicting others."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.data.tables.numbers import NumberFormat
from labrun.errors import DataError
from labrun.models.intervals import Calibration, predict_with_scale
from labrun.models.pipeline import classify, fit_pipeline
from labrun.models.stored import StoredPredictor
from labrun.models.target import TargetModel
from labrun.progress import Progress
from labrun.tasks.sections.scores import FoldPredictions
from labrun.tasks.supervised.config import SupervisedConfig
from labrun.tasks.supervised.prepare import Prepared

# With this many errors, a 90% interval covers within about a point of its level.
_ENOUGH_ERRORS = 700


@dataclass(frozen=True)
class Trainer:
    """Fits the configured model on parts of one table."""

    config: SupervisedConfig
    prepared: Prepared
    progress: Progress

    def fit(self, train: Samples) -> Pipeline:
        if train.target.nunique() < 2:
            raise DataError(
                f"{train.target.name} is {train.target.iloc[0]} in all {len(train)} training rows, "
                "so there is nothing to learn."
            )
        with self.progress.stage("fit"):
            return self._fit(train)

    def calibrate_within(self, train: Samples) -> Calibration:
        """Calibrate on parts of the training rows, each predicted by a model fitted without it.

        Only a split with one test set needs these fits, since it has no other folds' errors.
        """
        tested: list[FoldPredictions] = []
        for fold in self.config.split.inner_folds(train.rows(), self.config.seed):
            fitted, held = map(train.take, fold)
            with self.progress.stage("calibration"):
                tested.append(predict_fold(self._fit(fitted), fitted, held))
            if sum(len(part.measured) for part in tested) >= _ENOUGH_ERRORS:
                break
        return calibration_of(tested, train.target.to_numpy())

    def target_model(
        self, name: str, pipeline: Pipeline, train: Samples, calibration: Calibration | None
    ) -> TargetModel:
        inputs = self.prepared.inputs.fit(self.prepared.raw.loc[train.inputs.index])
        written = (
            train.layout.target_format if train.layout else NumberFormat(unit=train.unit or None)
        )
        return TargetModel(
            inputs, pipeline, calibration, train.is_log, name, train.unit, train.heading, written
        )

    def predictor(self, models: list[TargetModel], train: Samples) -> StoredPredictor:
        values = self.prepared.raw.loc[train.inputs.index]
        example = values.loc[values.isna().sum(axis="columns").nsmallest(3).index].to_dict("list")
        return StoredPredictor(models, example, train.encoding)

    def _fit(self, train: Samples) -> Pipeline:
        computed = train.inputs.columns.difference(self.prepared.raw.columns)
        return fit_pipeline(self.config.model, train.as_learned, computed, self.config.seed)


def predict_fold(pipeline: Pipeline, train: Samples, test: Samples) -> FoldPredictions:
    probabilities = scale = None
    if test.is_classification:
        predicted, probabilities = classify(pipeline, test.inputs)
    else:
        predicted, scale = predict_with_scale(pipeline, test.inputs, test.is_log)
        if not np.isfinite(predicted).all():
            raise DataError("The model diverged: some of its predictions are not numbers.")
    measured, trained_on = test.target.to_numpy(), train.target.to_numpy()
    return FoldPredictions(
        test.names, measured, predicted, trained_on, probabilities, scale, is_log=test.is_log
    )


def calibration_of(folds: list[FoldPredictions], train: np.ndarray) -> Calibration:
    """`train` is the target of the rows that the model to be calibrated was fitted to."""
    return Calibration.of(
        np.concatenate([fold.errors for fold in folds]),
        np.concatenate([fold.scale for fold in folds if fold.scale is not None]),
        folds[0].is_log,
        0.0 if train.min() >= 0 else -np.inf,
    )


def cross_calibrated(folds: list[FoldPredictions]) -> list[FoldPredictions]:
    """Give each fold the intervals that the errors of the other folds imply."""
    return [
        replace(fold, calibration=calibration_of(folds[:i] + folds[i + 1 :], fold.trained_on))
        for i, fold in enumerate(folds)
    ]
