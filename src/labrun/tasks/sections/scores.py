"""Test predictions, and their scores over one fold or several."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labrun.models.intervals import LEVEL, Calibration
from labrun.result import Result


@dataclass(frozen=True)
class FoldPredictions:
    """One fold's test rows. `trained_on` is the target of its training rows."""

    names: pd.Series
    measured: np.ndarray
    predicted: np.ndarray
    trained_on: np.ndarray
    probabilities: pd.DataFrame | None = None
    scale: np.ndarray | None = None
    calibration: Calibration | None = None
    """Made from the errors on other rows, so that its coverage here is a fair test."""

    def covered(self, level: float) -> np.ndarray:
        return np.abs(self.measured - self.predicted) <= self.half_width(level)

    def half_width(self, level: float) -> np.ndarray:
        assert self.calibration and self.scale is not None
        return self.calibration.half_width(self.scale, level)


def add_scores(
    result: Result, folds: list[Mapping[str, float]], labels: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, pd.DataFrame]]:
    """Log a hold-out's scores, or their mean and spread over folds.

    `labels` maps a score to its label and format, as in `MAE: {:.4g} K`. Return those scores as
    text, and the table of folds if there are several.
    """
    table = pd.DataFrame(folds)
    several = len(folds) > 1
    for name, scores in table.items():
        key = name if "/" in name else f"{'cv' if several else 'test'}/{name}"
        if scores.notna().any():
            result.metrics[key] = scores.mean()
            if several and key.startswith("cv/"):
                result.metrics[f"{key}_std"] = scores.std()
    shown = {}
    for name, template in labels.items():
        label, _, form = template.partition(": ")
        number, _, unit = form.partition(" ")
        spread = f" ± {number.format(table[name].std())}" if several and "/" not in name else ""
        if table[name].notna().any():
            shown[label] = f"{number.format(table[name].mean())}{spread} {unit}".strip()
    if not several:
        return shown, {}
    table.insert(0, "fold", range(1, len(table) + 1))
    result.tables["folds.csv"] = table
    return shown, {"Each fold": table}


def predictions_table(folds: list[FoldPredictions], truth: str) -> pd.DataFrame:
    parts = []
    for number, fold in enumerate(folds, start=1):
        part = pd.DataFrame(
            {
                fold.names.name: fold.names.to_numpy(),
                truth: fold.measured,
                "predicted": fold.predicted,
            }
        )
        if fold.calibration:
            margin = fold.half_width(LEVEL)
            part = part.assign(lower_90=fold.predicted - margin, upper_90=fold.predicted + margin)
        if len(folds) > 1:
            part["fold"] = number
        if fold.probabilities is not None:
            part = part.join(fold.probabilities.rename(columns="p({})".format))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def method(folds: list[FoldPredictions], noun: str) -> str:
    """Say in a sentence how the model was tested."""
    if len(folds) > 1:
        return (
            f"Each of {len(folds)} folds was tested on a model trained on the other {noun}. "
            "Scores are the mean and standard deviation over folds."
        )
    trained, tested = len(folds[0].trained_on), len(folds[0].measured)
    return f"The model was trained on {trained:,} {noun} and tested on {tested:,}."
