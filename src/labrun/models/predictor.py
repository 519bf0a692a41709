"""Predicting from a table as the user has it, formulas included."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from labrun.data.inputs import Inputs
from labrun.data.representations import Number, Problems
from labrun.data.roles import formula_column, with_heading
from labrun.data.tables.columns import columns_found, find_column, same_quantity
from labrun.data.tables.reader import read_table
from labrun.errors import DataError
from labrun.models.intervals import Calibration, predict_with_scale
from labrun.models.pipeline import classify

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class TablePredictor:
    inputs: Inputs
    pipeline: Pipeline
    calibration: Calibration | None
    example: dict[str, list[Any]]
    encoding: str | None = None
    """That of the training file, if the user named it."""

    def input_example(self) -> pd.DataFrame:
        """Return a few training rows, under the training column names."""
        return pd.DataFrame(self.example)

    def predict(self, model_input: Any, params: Any = None) -> np.ndarray:
        """Take a table with the training columns or, if the formula is the only one, formulas."""
        table = self._as_table(model_input).reset_index(drop=True)
        answers = self._in_parts(table, in_detail=False)
        if (refused := answers.problem[answers.problem != ""]).any():
            raise DataError(
                f"Cannot predict for {table.loc[refused.index[0]].tolist()}: {refused.iloc[0]}."
            )
        return answers.predicted.infer_objects().to_numpy()

    def describe(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return each row's prediction with its 90% interval or class probabilities.

        `outside_domain` says how a row is unlike all training rows, `filled_in` which of its
        inputs were empty, and `problem` why it has no prediction.
        """
        return self._in_parts(table, in_detail=True)

    def describe_file(self, file: Path, sheet: str | None) -> pd.DataFrame:
        """Return the user's table with the columns of `describe` added."""
        table = read_table(file, sheet, self.inputs.columns, likely_encoding=self.encoding)
        table = with_heading(table) if self.inputs.formula else table
        return table.infer_objects().join(self.describe(table).infer_objects(), lsuffix=" (yours)")

    def _in_parts(self, table: pd.DataFrame, in_detail: bool) -> pd.DataFrame:
        headings = self._headings(table)
        values, problems = self.inputs.read(table[list(dict.fromkeys(headings.values()))], headings)
        starts = range(0, max(len(values), 1), _ROWS_AT_ONCE)
        parts = (values.iloc[start : start + _ROWS_AT_ONCE] for start in starts)
        return pd.concat([self._describe(part, problems, in_detail) for part in parts])

    def _describe(self, values: pd.DataFrame, problems: Problems, in_detail: bool) -> pd.DataFrame:
        encoding = self.inputs.encode(values)
        features, problems = encoding.features, problems | encoding.problems
        reasons = values.index.to_series().map(lambda row: problems.get(row, (None, ""))[1])
        answers = pd.DataFrame({"predicted": np.nan}, features.index[reasons == ""])
        if len(answers):
            answers = pd.DataFrame(self._answers(features[reasons == ""]), answers.index)
        answers = answers.astype({"predicted": object}).reindex(values.index)
        if in_detail:
            gaps = self.inputs.gaps(values)[self.inputs.named(Number)]
            answers["outside_domain"] = self.inputs.excursions(values)
            answers["filled_in"] = [
                "; ".join(gaps.columns[row]) if row.any() else "" for row in gaps.to_numpy(bool)
            ]
            answers.loc[reasons != "", ["outside_domain", "filled_in"]] = ""
        return answers.assign(problem=reasons)

    def _answers(self, features: pd.DataFrame) -> dict[str, np.ndarray]:
        if is_classifier(self.pipeline):
            classes, chances = classify(self.pipeline, features)
            columns = (
                {} if chances is None else {f"p({n})": p.to_numpy() for n, p in chances.items()}
            )
            return {"predicted": classes, **columns}
        predicted, scale = predict_with_scale(self.pipeline, features)
        margin = self.calibration.half_width(scale) if self.calibration else np.nan
        return {
            "predicted": predicted,
            "lower_90": predicted - margin,
            "upper_90": predicted + margin,
        }

    def _as_table(self, model_input: Any) -> pd.DataFrame:
        table = pd.DataFrame([model_input] if isinstance(model_input, str) else model_input)
        unnamed = isinstance(table.columns, pd.RangeIndex) and table.shape[1] == len(
            self.inputs.columns
        )
        return (
            table.set_axis(self.inputs.columns, axis="columns")
            if unnamed
            else table.rename(columns=str)
        )

    def _headings(self, table: pd.DataFrame) -> dict[str, str]:
        """Find each of the model's columns. The formulas may go by another name."""
        found, known = {}, set(self.inputs.columns)
        unknown = [name for name in table if name not in known]
        for name in self.inputs.columns:
            matches = [name] if name in table else same_quantity(name, unknown)
            if not matches and name == self.inputs.formula:
                matches = list(filter(None, [formula_column(table, None)]))
            if len(matches) != 1:
                raise DataError(f"The model needs one column {name!r}. {columns_found(table)}")
            found[name] = find_column(table, matches[0], "the model's input")
        return found
