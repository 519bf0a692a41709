"""The fitted model of one target. Stored models name this class and hold its fields."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from labrun.data.inputs import Inputs
from labrun.data.matching import spelt_as
from labrun.data.tables.columns import same_quantity
from labrun.data.tables.numbers import NumberFormat, is_gap, read_measurements
from labrun.models.intervals import Calibration, predict_with_scale
from labrun.models.pipeline import classify


@dataclass(frozen=True)
class TargetModel:
    """`inputs` knows the domain of this target's training rows. Format 1 stored no names."""

    inputs: Inputs
    pipeline: Pipeline
    calibration: Calibration | None
    is_log: bool = False
    """Whether the pipeline predicts the target's log10."""
    name: str = ""
    unit: str = ""
    heading: str = ""
    format: NumberFormat | None = None

    def answers(self, features: pd.DataFrame) -> dict[str, np.ndarray]:
        """Return each row's prediction, with its 90% interval or its class probabilities."""
        if is_classifier(self.pipeline):
            classes, chances = classify(self.pipeline, features)
            columns = (
                {} if chances is None else {f"p({n})": p.to_numpy() for n, p in chances.items()}
            )
            return {"predicted": classes, **columns}
        predicted, scale = predict_with_scale(self.pipeline, features, self.is_log)
        unknown = np.full((2, len(predicted)), np.nan)
        lower, upper = self.calibration.interval(predicted, scale) if self.calibration else unknown
        return {"predicted": predicted, "lower_90": lower, "upper_90": upper}

    def measured(self, table: pd.DataFrame) -> pd.Series:
        """Read the target as in the training file. It is all gaps if the table lacks it."""
        others = [name for name in table if name not in self.inputs.columns]
        headings = same_quantity(self.heading, others) if self.heading else []
        if len(headings) != 1:
            return pd.Series(np.nan, table.index)
        if is_classifier(self.pipeline):
            cells = spelt_as(table[headings[0]], self.pipeline.classes_)
            return cells.where(cells.isin(self.pipeline.classes_) | ~cells.map(is_gap).astype(bool))
        read = read_measurements(table, headings[0], self.format)
        return read.values.mask(read.below_limit)
