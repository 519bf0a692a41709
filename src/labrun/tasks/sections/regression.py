"""How well a number was predicted."""

import numpy as np
from sklearn import metrics

from labrun.figures import regression as charts
from labrun.models.intervals import LEVEL
from labrun.result import Result, Section
from labrun.tasks.sections import ROWS_SHOWN
from labrun.tasks.sections.scores import FoldPredictions, add_scores, method, predictions_table


def errors(measured: np.ndarray, predicted: np.ndarray, is_log: bool) -> dict[str, float]:
    found = {
        "r2": metrics.r2_score(measured, predicted) if np.ptp(measured) else np.nan,
        "mae": metrics.mean_absolute_error(measured, predicted),
        "rmse": metrics.root_mean_squared_error(measured, predicted),
    }
    if is_log:
        logs = errors(np.log10(measured), np.log10(predicted), False)
        found |= {"r2_log10": logs["r2"], "mae_log10": logs["mae"]}
    return found


def scores(fold: FoldPredictions) -> dict[str, float]:
    found = errors(fold.measured, fold.predicted, fold.is_log)
    if fold.calibration:
        found["coverage_90"] = fold.covered(LEVEL).mean()
    found["baseline/mae"] = np.abs(fold.measured - fold.trained_on.mean()).mean()
    if fold.is_log:
        guess = np.log10(fold.trained_on).mean()
        found["baseline/mae_log10"] = np.abs(np.log10(fold.measured) - guess).mean()
    return found


def labels(unit: str) -> dict[str, str]:
    unit = unit.replace("{", "{{").replace("}", "}}")
    return {
        "r2_log10": "R² of the logs: {:.4f}",
        "mae_log10": "MAE of the logs: {:.3g} decades",
        "baseline/mae_log10": "MAE of the mean log as baseline: {:.3g} decades",
        "r2": "R²: {:.4f}",
        "mae": "MAE: {:.4g} " + unit,
        "rmse": "RMSE: {:.4g} " + unit,
        "baseline/mae": "MAE of the mean as baseline: {:.4g} " + unit,
        "coverage_90": "Inside the 90% interval: {:.1%}",
    }


def add_regression(result: Result, folds: list[FoldPredictions], label: str, unit: str) -> None:
    result.unit, is_log = unit, folds[0].is_log
    shown, fold_table = add_scores(result, folds, scores, labels(unit))
    table = result.tables["predictions.csv"] = predictions_table(folds, "measured")
    measured, predicted = table.measured.to_numpy(), table.predicted.to_numpy()
    sizes = np.abs(np.concatenate([fold.errors for fold in folds]))
    worst = table.iloc[np.argsort(-sizes, kind="stable")[:ROWS_SHOWN], :3]
    plotted = ("R² of the logs", "MAE of the logs") if is_log else ("R²", "MAE", "RMSE")
    in_figure = {name: score for name, score in shown.items() if name in plotted}
    figures = {
        "parity.png": charts.parity(measured, predicted, label, in_figure, is_log),
        "residuals.png": charts.residuals(measured, predicted, label, is_log),
    }
    if folds[0].calibration:
        levels = np.arange(1, 20) / 20
        coverage = [
            np.concatenate([fold.covered(level) for fold in folds]).mean() for level in levels
        ]
        figures["calibration.png"] = charts.calibration(levels, np.array(coverage))
    tables = {"The largest errors": worst, **fold_table}
    result.sections.append(Section("Prediction", method(folds, "rows"), shown, figures, tables))
