"""Predicting from a table as the user has it, formulas included."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.data.inputs import Inputs
from labrun.data.matching import find_headings
from labrun.data.representations import Number, Problems
from labrun.data.roles import with_heading
from labrun.data.tables.columns import listed
from labrun.data.tables.reader import read_table
from labrun.errors import DataError
from labrun.models.target import TargetModel

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class TablePredictor:
    models: list[TargetModel]
    """One for each target. They all take the same inputs."""
    example: dict[str, list[Any]]
    encoding: str | None = None
    """That of the training file, if the user named it."""

    @property
    def inputs(self) -> Inputs:
        return self.models[0].inputs

    @property
    def pipelines(self) -> dict[str, Pipeline]:
        return {model.name: model.pipeline for model in self.models}

    @property
    def pipeline(self) -> Pipeline:
        """The fitted scikit-learn pipeline, which takes what `features` returns."""
        if len(self.models) > 1:
            raise DataError(f"Choose a target from `pipelines`: {listed(list(self.pipelines))}.")
        return self.models[0].pipeline

    def column(self, name: str, model: TargetModel) -> str:
        """Return the heading in `describe` of one target's `predicted`, `lower_90` and so on."""
        return f"{name} {model.name}" if len(self.models) > 1 else name

    def input_example(self) -> pd.DataFrame:
        """Return a few training rows, under the training column names."""
        return pd.DataFrame(self.example)

    def features(self, model_input: Any) -> pd.DataFrame:
        """Return the features of what `predict` takes."""
        table = self._as_table(model_input)
        values, problems = self._read(table)
        encoding = self.inputs.encode(values)
        _refuse(table, {row: why for row, (_, why) in (problems | encoding.problems).items()})
        return encoding.features

    def predict(self, model_input: Any, params: Any = None) -> np.ndarray | pd.DataFrame:
        """Take a table with the training columns or, if the formula is the only one, formulas.

        With several targets, return a table with a column for each.
        """
        table = self._as_table(model_input)
        answers = self._in_parts(table, in_detail=False)
        _refuse(table, answers.problem[answers.problem != ""].to_dict())
        predicted = pd.DataFrame(
            {model.name: answers[self.column("predicted", model)] for model in self.models}
        ).infer_objects()
        return predicted if len(self.models) > 1 else predicted.iloc[:, 0].to_numpy()

    def describe(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return each row's prediction with its 90% interval or class probabilities.

        `outside_domain` says how a row is unlike all training rows, `filled_in` which of its
        inputs were empty, and `problem` why it has no prediction.
        """
        return self._in_parts(table, in_detail=True)

    def read_file(self, file: Path, sheet: str | None) -> pd.DataFrame:
        table = read_table(file, sheet, self.inputs.columns, likely_encoding=self.encoding)
        return with_heading(table) if self.inputs.formula else table

    def describe_file(self, file: Path, sheet: str | None) -> pd.DataFrame:
        """Return the user's table with the columns of `describe` added."""
        table = self.read_file(file, sheet)
        return with_answers(table, self.describe(table))

    def _read(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Problems]:
        headings = find_headings(table, self.inputs.columns, self.inputs.formula, "The model")
        return self.inputs.read(table[list(dict.fromkeys(headings.values()))], headings)

    def _in_parts(self, table: pd.DataFrame, in_detail: bool) -> pd.DataFrame:
        values, problems = self._read(table)
        starts = range(0, max(len(values), 1), _ROWS_AT_ONCE)
        parts = (values.iloc[start : start + _ROWS_AT_ONCE] for start in starts)
        return pd.concat([self._describe(part, problems, in_detail) for part in parts])

    def _describe(self, values: pd.DataFrame, problems: Problems, in_detail: bool) -> pd.DataFrame:
        encoding = self.inputs.encode(values)
        problems = problems | encoding.problems
        reasons = values.index.to_series().map(lambda row: problems.get(row, (None, ""))[1])
        features, parts = encoding.features[reasons == ""], []
        for model in self.models:
            own = model.answers(features) if len(features) else {"predicted": np.nan}
            part = pd.DataFrame(own, features.index).astype({"predicted": object})
            part = part.reindex(values.index)
            if in_detail:
                part["outside_domain"] = np.where(
                    reasons == "", model.inputs.excursions(values), ""
                )
            parts.append(part.set_axis([self.column(name, model) for name in part], axis="columns"))
        answers = pd.concat(parts, axis="columns")
        if in_detail:
            gaps = self.inputs.gaps(values)[self.inputs.named(Number)]
            answers["filled_in"] = [
                "; ".join(gaps.columns[row]) if row.any() else "" for row in gaps.to_numpy(bool)
            ]
            answers.loc[reasons != "", "filled_in"] = ""
        return answers.assign(problem=reasons)

    def _as_table(self, model_input: Any) -> pd.DataFrame:
        table = pd.DataFrame([model_input] if isinstance(model_input, str) else model_input)
        unnamed = isinstance(table.columns, pd.RangeIndex) and table.shape[1] == len(
            self.inputs.columns
        )
        names = self.inputs.columns if unnamed else list(map(str, table.columns))
        return table.set_axis(names, axis="columns").reset_index(drop=True)


def with_answers(table: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    return table.infer_objects().join(answers.infer_objects(), lsuffix=" (yours)")


def _refuse(table: pd.DataFrame, reasons: dict[int, str]) -> None:
    if reasons:
        row = min(reasons)
        raise DataError(f"Cannot predict for {table.loc[row].tolist()}: {reasons[row]}.")
