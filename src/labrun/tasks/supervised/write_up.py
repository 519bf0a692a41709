"""The metrics, tables and report sections of a supervised study."""

import numpy as np
import pandas as pd
from sklearn import metrics

from labrun.data.samples import Samples
from labrun.explain.attribution import Attribution, count_relevant
from labrun.figures import importance as importance_charts
from labrun.figures.regression import parity
from labrun.result import Result, Section

_ROWS_SHOWN = 10


def add_regression(result: Result, test: Samples, predicted: np.ndarray, n_train: int) -> None:
    measured = test.target.to_numpy()
    scores = {
        "r2": metrics.r2_score(measured, predicted),
        "mae": metrics.mean_absolute_error(measured, predicted),
        "rmse": metrics.root_mean_squared_error(measured, predicted),
    }
    result.metrics |= {f"test/{name}": score for name, score in scores.items()}
    shown = {
        "R²": f"{scores['r2']:.4f}",
        "MAE": f"{scores['mae']:.4g} {test.unit}",
        "RMSE": f"{scores['rmse']:.4g} {test.unit}",
    }
    table = pd.DataFrame(
        {test.names.name: test.names, "measured": measured, "predicted": predicted}
    )
    result.tables["predictions.csv"] = table.reset_index(drop=True)
    worst = table.iloc[np.argsort(-np.abs(measured - predicted))[:_ROWS_SHOWN]]
    result.sections.append(
        Section(
            "Prediction",
            f"The model was trained on {n_train:,} rows and tested on {len(test):,} others.",
            shown,
            {"parity.png": parity(measured, predicted, test.target_label, shown)},
            {"The largest errors": worst},
        )
    )


def add_shap(result: Result, attribution: Attribution, threshold: float, label: str) -> pd.Series:
    importance = attribution.importance()
    n_relevant = count_relevant(importance, threshold)
    ranking = importance.rename_axis("feature").reset_index()
    result.metrics["shap/n_relevant"] = n_relevant
    result.tables |= {
        "shap/Output_mean_shap.xlsx": ranking,
        "shap/importance.csv": ranking.assign(cumulative=ranking["mean"].cumsum()),
        "shap/values.parquet": attribution.to_table(),
    }
    values = pd.DataFrame(attribution.values[..., 0], columns=attribution.data.columns)
    result.sections.append(
        Section(
            "Feature importance",
            f"A feature's importance is its mean absolute SHAP value over {len(values):,} test "
            "rows, scaled so that all sum to 1.",
            {
                "Relevant features": f"{n_relevant} of {len(importance)}",
                "Their share of the importance": f"{importance.iloc[:n_relevant].sum():.1%}",
            },
            {
                "shap/cumulative.png": importance_charts.cumulative(
                    importance, n_relevant, threshold
                ),
                "shap/bar.png": importance_charts.bars(importance, n_relevant),
                "shap/beeswarm.png": importance_charts.beeswarm(
                    values[importance.index], attribution.data, label
                ),
            },
        )
    )
    return importance


def add_data(result: Result, usable: Samples, n_drawn: int) -> None:
    rejected = usable.rejected
    result.metrics |= {"data/rows": len(usable), "data/rejected": len(rejected)}
    result.tables["rejected_rows.csv"] = rejected
    numbers = {"Usable rows": len(usable), "Rows set aside": len(rejected), "Rows used": n_drawn}
    section = Section("Data", numbers={label: f"{count:,}" for label, count in numbers.items()})
    if len(rejected):
        section.tables["Rows set aside (all are in rejected_rows.csv)"] = rejected.head(_ROWS_SHOWN)
    result.sections.append(section)
