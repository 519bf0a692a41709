"""Which features mattered."""

import pandas as pd

from labrun.explain.attribution import Attribution, count_relevant
from labrun.figures import importance as charts
from labrun.result import Result, Section


def add_importance(
    result: Result, attribution: Attribution, threshold: float, label: str
) -> pd.Series:
    """Return the ranking. `label` names the target of a regression, and is empty for classes."""
    importance = attribution.importance()
    n_relevant = count_relevant(importance, threshold)
    ranking = importance.rename_axis("feature").reset_index()
    result.metrics["shap/n_relevant"] = n_relevant
    result.tables |= {
        "shap/Output_mean_shap.xlsx": ranking,
        "shap/importance.csv": ranking.assign(cumulative=ranking["mean"].cumsum()),
        "shap/values.parquet": attribution.to_table(),
    }
    output = abs(attribution.values).sum(axis=(0, 1)).argmax()
    values = pd.DataFrame(attribution.values[..., output], columns=attribution.data.columns)
    effect = f"the predicted {label}" if label else f"the class {attribution.outputs[output]}"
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
                "shap/cumulative.png": charts.cumulative(importance, n_relevant, threshold),
                "shap/bar.png": charts.bars(importance, n_relevant),
                "shap/beeswarm.png": charts.beeswarm(
                    values[importance.index], attribution.data, effect
                ),
            },
        )
    )
    return importance
