"""Test predictions, and their scores over one fold or several."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labrun.data.source import digest
from labrun.models.intervals import LEVEL, Calibration
from labrun.result import Result

FOLDS_TAG = "labrun.folds"
"""A digest of which rows each fold tested. Runs on one table that share it can be paired."""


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
    is_log: bool = False
    """Whether the model learned logs. The values here are in the target's unit all the same."""
    number: int | None = None
    """The fold's number, where that is not its place in the list."""

    @property
    def errors(self) -> np.ndarray:
        """On the scale that was learned."""
        if self.is_log:
            return np.log10(self.measured) - np.log10(self.predicted)
        return self.measured - self.predicted

    def covered(self, level: float) -> np.ndarray:
        lower, upper = self.interval(level)
        return (lower <= self.measured) & (self.measured <= upper)

    def interval(self, level: float) -> np.ndarray:
        assert self.calibration and self.scale is not None
        return self.calibration.interval(self.predicted, self.scale, level)


def add_scores(
    result: Result,
    folds: list[FoldPredictions],
    score: Callable[[FoldPredictions], Mapping[str, float]],
    labels: Mapping[str, str],
) -> tuple[dict[str, str], dict[str, pd.DataFrame]]:
    """Log a hold-out's scores, or their mean and spread over folds.

    `labels` maps a score to its label and format, as in `MAE: {:.4g} K`. Return those scores as
    text, and the table of folds if there are several.
    """
    result.tags[FOLDS_TAG] = digest([sorted(fold.names.astype(str).items()) for fold in folds])
    table = pd.DataFrame(map(score, folds))
    several = len(folds) > 1
    for name, scores in table.items():
        key = name if "/" in name else f"{'cv' if several else 'test'}/{name}"
        if scores.notna().any():
            result.metrics[key] = scores.mean()
            if several and key.startswith("cv/"):
                result.metrics[f"{key}_std"] = scores.std()
    shown = {}
    for name in (name for name in labels if name in table):
        label, _, form = labels[name].partition(": ")
        number, _, unit = form.partition(" ")
        spread = f" ± {number.format(table[name].std())}" if several and "/" not in name else ""
        if table[name].notna().any():
            shown[label] = f"{number.format(table[name].mean())}{spread} {unit.format()}".strip()
    if not several:
        return shown, {}
    table.insert(0, "fold", _numbers(folds))
    table["train_rows"] = [len(fold.trained_on) for fold in folds]
    table["test_rows"] = [len(fold.measured) for fold in folds]
    result.tables["folds.csv"] = table
    return shown, {"Each fold": table}


def predictions_table(folds: list[FoldPredictions], truth: str) -> pd.DataFrame:
    parts = []
    for number, fold in zip(_numbers(folds), folds, strict=True):
        part = pd.DataFrame(
            {
                fold.names.name: fold.names.to_numpy(),
                truth: fold.measured,
                "predicted": fold.predicted,
            }
        )
        if fold.calibration:
            part["lower_90"], part["upper_90"] = fold.interval(LEVEL)
        if len(folds) > 1:
            part["fold"] = number
        if fold.probabilities is not None:
            part = part.join(fold.probabilities.rename(columns="p({})".format))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def _numbers(folds: list[FoldPredictions]) -> list[int]:
    return [fold.number or place for place, fold in enumerate(folds, start=1)]


def method(folds: list[FoldPredictions], noun: str) -> str:
    """Say in a sentence how the model was tested."""
    if len(folds) > 1:
        return (
            f"Each of {len(folds)} folds was tested on a model trained on the other {noun}. "
            "Scores are the mean and standard deviation over folds."
        )
    trained, tested = len(folds[0].trained_on), len(folds[0].measured)
    return f"The model was trained on {trained:,} {noun} and tested on {tested:,}."
