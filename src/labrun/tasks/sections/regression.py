"""How well a number was predicted."""

import numpy as np
from sklearn import metrics

from labrun.figures.regression import parity
from labrun.result import Result, Section
from labrun.tasks.sections import ROWS_SHOWN
from labrun.tasks.sections.scores import Tested, add_scores, method, predictions_table


def scores(fold: Tested) -> dict[str, float]:
    measured, predicted = fold.measured, fold.predicted
    return {
        "r2": metrics.r2_score(measured, predicted) if np.ptp(measured) else np.nan,
        "mae": metrics.mean_absolute_error(measured, predicted),
        "rmse": metrics.root_mean_squared_error(measured, predicted),
        "baseline/mae": np.abs(measured - fold.trained_on.mean()).mean(),
    }


def add_regression(result: Result, folds: list[Tested], label: str, unit: str) -> None:
    labels = {"r2": "R²: {:.4f}", "mae": "MAE: {:.4g} " + unit, "rmse": "RMSE: {:.4g} " + unit}
    labels["baseline/mae"] = "MAE of always answering the mean: {:.4g} " + unit
    shown, fold_table = add_scores(result, [scores(fold) for fold in folds], labels)
    table = result.tables["predictions.csv"] = predictions_table(folds, "measured")
    worst = table.loc[(table.measured - table.predicted).abs().nlargest(ROWS_SHOWN).index]
    own = dict(list(shown.items())[:-1])
    chart = parity(table.measured.to_numpy(), table.predicted.to_numpy(), label, own)
    tables = {"The largest errors": worst, **fold_table}
    result.sections.append(
        Section("Prediction", method(folds, "rows"), shown, {"parity.png": chart}, tables)
    )
