"""Fitting on some rows and predicting others."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.errors import DataError
from labrun.models.intervals import Calibration, predict_with_scale
from labrun.models.pipeline import classify, fit_pipeline
from labrun.models.stored import StoredPredictor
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
        return calibration_of(tested)

    def predictor(
        self, pipeline: Pipeline, train: Samples, calibration: Calibration | None
    ) -> StoredPredictor:
        values = self.prepared.raw.loc[train.inputs.index]
        example = values.loc[values.isna().sum(axis="columns").nsmallest(3).index].to_dict("list")
        return StoredPredictor(
            self.prepared.inputs.fit(values), pipeline, calibration, example, train.encoding
        )

    def _fit(self, train: Samples) -> Pipeline:
        computed = train.inputs.columns.difference(self.prepared.raw.columns)
        return fit_pipeline(self.config.model, train, computed, self.config.seed)


def predict_fold(pipeline: Pipeline, train: Samples, test: Samples) -> FoldPredictions:
    probabilities = scale = None
    if test.is_classification:
        predicted, probabilities = classify(pipeline, test.inputs)
    else:
        predicted, scale = predict_with_scale(pipeline, test.inputs)
        if not np.isfinite(predicted).all():
            raise DataError("The model diverged: some of its predictions are not numbers.")
    return FoldPredictions(
        test.names, test.target.to_numpy(), predicted, train.target.to_numpy(), probabilities, scale
    )


def calibration_of(folds: list[FoldPredictions]) -> Calibration:
    errors = np.concatenate([fold.measured - fold.predicted for fold in folds])
    return Calibration.of(
        errors, np.concatenate([fold.scale for fold in folds if fold.scale is not None])
    )


def cross_calibrated(folds: list[FoldPredictions]) -> list[FoldPredictions]:
    """Give each fold the intervals that the errors of the other folds imply."""
    return [
        replace(fold, calibration=calibration_of([other for other in folds if other is not fold]))
        for fold in folds
    ]
