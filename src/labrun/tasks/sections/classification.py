"""How well a class was predicted."""

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn import metrics

from labrun.figures.classification import confusion
from labrun.result import Result, Section
from labrun.tasks.sections.scores import FoldPredictions, add_scores, method, predictions_table

_FEW_SAMPLES = 100
_SMALLEST_PROBABILITY = 1e-15
_LABELS = {
    "accuracy": "Accuracy: {:.1%}",
    "baseline/accuracy": "Majority-class baseline: {:.1%}",
    "balanced_accuracy": "Balanced accuracy: {:.1%}",
    "loss": "Cross-entropy loss: {:.3g}",
}


def scores(fold: FoldPredictions) -> dict[str, float]:
    right = pd.Series(fold.measured == fold.predicted)
    loss = np.nan
    if (probabilities := fold.probabilities) is not None:
        is_true_class = fold.measured[:, None] == probabilities.columns.to_numpy()
        given = (probabilities.to_numpy() * is_true_class).sum(axis=1)
        loss = -np.log(given.clip(_SMALLEST_PROBABILITY)).mean()
    return {
        "accuracy": right.mean(),
        "balanced_accuracy": right.groupby(fold.measured).mean().mean(),
        "loss": loss,
        "baseline/accuracy": (fold.measured == pd.Series(fold.trained_on).mode()[0]).mean(),
    }


def add_classification(
    result: Result, folds: list[FoldPredictions], noun: str, held_out: bool = True
) -> None:
    shown, fold_table = add_scores(result, folds, scores, _LABELS)
    table = predictions_table(folds, "actual")
    # A fold gives no probability to the classes that it lacked.
    table = table.fillna(dict.fromkeys(table.filter(regex=r"^p\("), 0.0))
    classes = np.union1d(table.actual, table.predicted)
    counts = metrics.confusion_matrix(table.actual, table.predicted, labels=classes)
    by_class = metrics.precision_recall_fscore_support(
        table.actual, table.predicted, labels=classes, zero_division=0
    )
    per_class = pd.DataFrame(
        dict(
            zip(
                ("class", "precision", "recall", "f1", "support"), (classes, *by_class), strict=True
            )
        )
    )
    result.tables |= {"predictions.csv": table, "per_class.csv": per_class}
    if held_out and len(table) < _FEW_SAMPLES:
        interval = binomtest(int(counts.trace()), len(table)).proportion_ci(0.95, "wilson")
        result.notes.append(
            f"Only {len(table)} {noun} were tested, which shows little: the true accuracy could "
            f"be anywhere from {interval.low:.0%} to {interval.high:.0%} (95% Wilson interval)."
        )
    charts = {"confusion.png": confusion(counts, [str(name) for name in classes])}
    tables = {"Each class": per_class.round(3), **fold_table}
    result.sections.append(Section("Classification", method(folds, noun), shown, charts, tables))
