"""SHAP values with their rows, and the ranking of features that they give."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Attribution:
    """`values` is indexed by row, feature and output; `base` by row and output."""

    values: np.ndarray
    base: np.ndarray
    data: pd.DataFrame
    names: pd.Series
    outputs: list[str]

    @classmethod
    def joined(cls, folds: list["Attribution"]) -> "Attribution":
        """Join the folds' rows. A class that a fold was not trained on has no attribution there."""
        outputs = list(dict.fromkeys(name for fold in folds for name in fold.outputs))

        def widened(array: np.ndarray, fold: Attribution) -> np.ndarray:
            wide = np.zeros((*array.shape[:-1], len(outputs)))
            wide[..., [outputs.index(name) for name in fold.outputs]] = array
            return wide

        return cls(
            np.concatenate([widened(fold.values, fold) for fold in folds]),
            np.concatenate([widened(fold.base, fold) for fold in folds]),
            pd.concat([fold.data for fold in folds]),
            pd.concat([fold.names for fold in folds]),
            outputs,
        )

    def importance(self) -> pd.Series:
        """Return each feature's share of the mean absolute value, largest first.

        Features that tie keep their column order.
        """
        mean = np.abs(self.values).mean(axis=(0, 2))
        shares = pd.Series(mean / (mean.sum() or 1), self.data.columns, name="mean")
        return shares.sort_values(ascending=False, kind="stable")

    def to_table(self) -> pd.DataFrame:
        """Return a row for each sample and output, in the form that `load_explanation` reads."""
        per_sample = len(self.outputs)
        values = self.values.transpose(0, 2, 1).reshape(-1, self.data.shape[1])
        data = np.repeat(self.data.to_numpy(float), per_sample, axis=0)
        keys = {
            "sample": np.repeat(self.names.to_numpy(str), per_sample),
            "output": np.tile(self.outputs, len(self.data)),
            "base_value": self.base.ravel(),
        }
        parts = [
            pd.DataFrame(keys),
            pd.DataFrame(values, columns=self.data.columns).add_prefix("shap/"),
            pd.DataFrame(data, columns=self.data.columns).add_prefix("data/"),
        ]
        return pd.concat(parts, axis="columns")


def count_relevant(importance: pd.Series, threshold: float) -> int:
    """Return the count at which the cumulative importance comes nearest to the threshold."""
    return int(np.abs(importance.cumsum().to_numpy() - threshold).argmin()) + 1


def load_explanation(values: str | Path | pd.DataFrame) -> Any:
    """Read a run's `shap/values.parquet` as a `shap.Explanation`."""
    import shap

    table = values if isinstance(values, pd.DataFrame) else pd.read_parquet(values)
    outputs = table["output"].unique().tolist()
    first_output = table.iloc[:: len(outputs)]
    columns = table.filter(regex="^shap/")
    by_output = columns.to_numpy().reshape(len(first_output), len(outputs), -1).transpose(0, 2, 1)
    base = table["base_value"].to_numpy().reshape(len(first_output), -1)
    single = len(outputs) == 1
    return shap.Explanation(
        by_output[..., 0] if single else by_output,
        base[:, 0] if single else base,
        first_output.filter(regex="^data/").to_numpy(),
        instance_names=first_output["sample"].tolist(),
        feature_names=[name.removeprefix("shap/") for name in columns],
        output_names=None if single else outputs,
    )
