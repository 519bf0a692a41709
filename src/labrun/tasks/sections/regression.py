"""How well a number was predicted."""

import numpy as np
from sklearn import metrics

from labrun.figures import regression as charts
from labrun.models.intervals import LEVEL
from labrun.result import Result, Section
from labrun.tasks.sections import ROWS_SHOWN
from labrun.tasks.sections.scores import FoldPredictions, add_scores, method, predictions_table


def scores(fold: FoldPredictions) -> dict[str, float]:
    measured, predicted = fold.measured, fold.predicted
    return {
        "r2": metrics.r2_score(measured, predicted) if np.ptp(measured) else np.nan,
        "mae": metrics.mean_absolute_error(measured, predicted),
        "rmse": metrics.root_mean_squared_error(measured, predicted),
        **({"coverage_90": fold.covered(LEVEL).mean()} if fold.calibration else {}),
        "baseline/mae": np.abs(measured - fold.trained_on.mean()).mean(),
    }


def add_regression(result: Result, folds: list[FoldPredictions], label: str, unit: str) -> None:
    result.unit = unit
    labels = {"r2": "R²: {:.4f}", "mae": "MAE: {:.4g} " + unit, "rmse": "RMSE: {:.4g} " + unit}
    own = [label.partition(":")[0] for label in labels.values()]
    labels["baseline/mae"] = "MAE of the mean as baseline: {:.4g} " + unit
    if folds[0].calibration:
        labels["coverage_90"] = "Inside the 90% interval: {:.1%}"
    shown, fold_table = add_scores(result, [scores(fold) for fold in folds], labels)
    table = result.tables["predictions.csv"] = predictions_table(folds, "measured")
    measured, predicted = table.measured.to_numpy(), table.predicted.to_numpy()
    worst = table.iloc[np.argsort(-np.abs(measured - predicted), kind="stable")[:ROWS_SHOWN], :3]
    figures = {
        "parity.png": charts.parity(
            measured, predicted, label, {k: v for k, v in shown.items() if k in own}
        )
    }
    figures["residuals.png"] = charts.residuals(measured, predicted, label)
    if folds[0].calibration:
        levels = np.arange(1, 20) / 20
        coverage = [
            np.concatenate([fold.covered(level) for fold in folds]).mean() for level in levels
        ]
        figures["calibration.png"] = charts.calibration(levels, np.array(coverage))
    tables = {"The largest errors": worst, **fold_table}
    result.sections.append(Section("Prediction", method(folds, "rows"), shown, figures, tables))
