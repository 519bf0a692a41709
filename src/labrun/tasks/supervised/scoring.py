"""Scoring a stored model's answers, on a table that has the target too."""

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from labrun.errors import DataError
from labrun.models.predictor import TablePredictor
from labrun.models.target import TargetModel
from labrun.tasks.sections import regression


def score_lines(predictor: TablePredictor, table: pd.DataFrame, answers: pd.DataFrame) -> list[str]:
    """Return a line for each target that some predicted rows have."""
    lines = []
    for model in predictor.models:
        try:
            measured = model.measured(table)[answers.problem == ""].dropna()
        except DataError as error:
            lines.append(f"{model.name} was not scored: {error}")
            continue
        if len(measured):
            names = ("predicted", "lower_90", "upper_90")
            own = answers.reindex(
                measured.index, columns=[predictor.column(n, model) for n in names]
            )
            scores = _scores(model, measured, own.set_axis(names, axis="columns"))
            lines.append(f"{model.name}, on the {len(measured):,} rows that have it. {scores}.")
    return lines


def _scores(model: TargetModel, measured: pd.Series, answers: pd.DataFrame) -> str:
    if is_classifier(model.pipeline):
        right = answers.predicted == measured
        balanced = right.groupby(measured, sort=False).mean().mean()
        return f"Accuracy: {right.mean():.1%}. Balanced accuracy: {balanced:.1%}"
    values, predicted = measured.to_numpy(float), answers.predicted.to_numpy(float)
    scores = regression.errors(values, predicted, model.is_log and (values > 0).all())
    if model.calibration:
        scores["coverage_90"] = measured.between(answers.lower_90, answers.upper_90).mean()
    return ". ".join(
        label.format(scores[name]).strip()
        for name, label in regression.labels(model.unit).items()
        if not np.isnan(scores.get(name, np.nan))
    )
