"""Comparing stored runs: metrics against settings, and the stability of the SHAP ranking."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from labrun.config import catalog
from labrun.figures import sweeps as charts
from labrun.figures.metrics import describe_metric
from labrun.intervals import mean_with_interval
from labrun.result import Result, Section
from labrun.sweeps.paired import add_paired
from labrun.tracking import reading, tags
from labrun.tracking.reading import StoredRun
from labrun.tracking.store import Store

_HEADLINE = (
    "test/r2", "test/mae", "cv/r2", "cv/mae", "test/accuracy", "cv/accuracy", "shap/n_relevant",
    "test/loss",
)  # fmt: skip
_MOST_KEYS_CHARTED = 4
_TOP = 10


def headline_metrics(available: Iterable[str]) -> list[str]:
    names = [name for name in available if not name.startswith(("data/", "time/"))]
    of_targets = [name for name in names if re.fullmatch(r"(cv|test)/.+/(mae|accuracy)", name)]
    return (of_targets + [name for name in _HEADLINE if name in names])[:4] or names[:4]


def differing(params: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return every setting that differs between the runs, the groups first."""
    keys = {key for run in params for key in run}
    groups = [group for group in catalog.groups() if group in keys]
    ordered = [*groups, *sorted(keys.difference(groups))]
    return [key for key in ordered if len({str(run.get(key)) for run in params}) > 1]


def varied(params: Sequence[Mapping[str, Any]], every_group: bool = False) -> list[str]:
    """Return the settings that differ, less those that just follow from a differing group."""
    table = pd.DataFrame([{key: str(value) for key, value in run.items()} for run in params])
    groups = catalog.groups()
    kept: list[str] = []
    for key in differing(params):
        chosen = [table[group].fillna("") for group in kept if group in groups]
        cells = table[key].fillna("") if key in groups else table[key]
        follows = chosen and key != "seed" and cells.groupby(chosen).nunique().max() <= 1
        if cells.nunique() > 1 and (not follows or (every_group and key in groups)):
            kept.append(key)
    return kept


def add_comparison(result: Result, runs: list[StoredRun], store: Store) -> None:
    if len(runs) < 2:
        return
    keys = varied([run.params for run in runs])
    settings = pd.DataFrame([run.params for run in runs]).reindex(
        columns=[*dict.fromkeys([*keys, "seed"])]
    )
    settings = settings.fillna("none").apply(_as_numbers)
    metrics = pd.DataFrame([run.results for run in runs]).sort_index(axis="columns")
    units = {run.tags.get(tags.UNIT, "") for run in runs}
    unit = units.pop() if len(units) == 1 else ""
    _add_metrics(result, settings, metrics, [key for key in keys if key != "seed"], unit)
    if following := [k for k in varied([run.params for run in runs], True) if k not in keys]:
        note = f"These change too, with the choices shown: {', '.join(following)}."
        result.sections[-1].text = note
    add_paired(result, runs, keys, unit, store)
    explained = [run for run in runs if "shap/n_relevant" in run.metrics]
    texts = [reading.artifact_text(store, run.run_id, "shap/importance.csv") for run in explained]
    rankings = [
        pd.read_csv(io.StringIO(text), index_col="feature", keep_default_na=False)["mean"]
        for text in texts
    ]
    if len(rankings) > 1:
        _add_stability(result, pd.concat(rankings, axis="columns", join="inner", ignore_index=True))


def _as_numbers(cells: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(cells, errors="coerce")
    return numbers if numbers.notna().all() else cells


def _add_metrics(
    result: Result, settings: pd.DataFrame, metrics: pd.DataFrame, keys: list[str], unit: str
) -> None:
    section = Section("Comparison")
    shown = headline_metrics(metrics.columns)
    for key in keys[:_MOST_KEYS_CHARTED] or ["seed"]:
        for name in shown[: 2 if keys else 4]:
            # Seeds are the independent repeats, so the other settings are averaged within each.
            by_seed = (
                metrics[name].groupby([settings[key].rename("x"), settings.seed]).mean().dropna()
            )
            chart = (
                charts.metric_against(by_seed, key, name, unit)
                if keys
                else charts.metric_by_seed(by_seed.droplevel(0), name, unit)
            )
            if key == "dataset.n_rows" and "data/rows" in metrics:
                chart = charts.learning_curve(_by_rows(settings, metrics, name), name, unit)
            section.charts[f"comparison/{name.replace('/', '_')}_by_{key}.png"] = chart
    if len(keys) == 2:
        for name in shown[:2]:
            cells = metrics[name].groupby([settings[key] for key in keys]).mean().unstack()
            if cells.notna().to_numpy().mean() > 0.5:
                section.charts[f"comparison/{name.replace('/', '_')}_heat_map.png"] = (
                    charts.heat_map(cells, describe_metric(name, unit).label)
                )

    configurations = metrics.groupby([settings[key] for key in keys]) if keys else [((), metrics)]
    rows = [
        {
            **dict(zip(keys, values, strict=True)),
            "metric": name,
            "runs": len(cells),
            **mean_with_interval(cells, describe_metric(name).bounds)._asdict(),
        }
        for values, group in configurations
        for name in group
        if len(cells := group[name].dropna())
    ]
    table = result.tables["across_seeds.csv"] = pd.DataFrame(rows)
    if not keys:
        result.metrics |= {f"mean/{row['metric']}": row["mean"] for row in rows}
    if rows and table.runs.max() > 1:
        brief = table[table.metric.isin(shown) | table.metric.str.endswith("/evaluations")]
        section.tables["Mean and 95% interval across seeds"] = brief.head(60)
    result.sections.append(section)


def _by_rows(settings: pd.DataFrame, metrics: pd.DataFrame, name: str) -> pd.DataFrame:
    rows = pd.to_numeric(settings["dataset.n_rows"], errors="coerce").fillna(metrics["data/rows"])
    others = settings.drop(columns=["dataset.n_rows", "seed"]).to_dict("index").values()
    labels = [" ".join(f"{k.rpartition('.')[2]}={v}" for k, v in each.items()) for each in others]
    return pd.DataFrame({"rows": rows, "score": metrics[name], "settings": labels or ""}).dropna()


def _add_stability(result: Result, importance: pd.DataFrame) -> None:
    """`importance` has a row a feature that all runs share, and a column a run."""
    if len(importance) < 3:
        return
    ranks = importance.rank(ascending=False)
    correlation = np.nanmean(ranks.corr().to_numpy()[np.triu_indices(ranks.shape[1], 1)])
    top = min(_TOP, len(ranks) // 2)
    table = pd.DataFrame(
        {
            "mean_importance": importance.mean(axis="columns"),
            "median_rank": ranks.median(axis="columns"),
            "best_rank": ranks.min(axis="columns"),
            "worst_rank": ranks.max(axis="columns"),
        }
    ).sort_values(["median_rank", "mean_importance"], ascending=[True, False])
    result.metrics["shap/rank_correlation"] = correlation
    result.tables["shap/stability.csv"] = table.reset_index()
    numbers = {
        "Mean rank correlation between runs": f"{correlation:.3f}",
        f"Features in every run's top {top}": str((table.worst_rank <= top).sum()),
    }
    chart = charts.rank_ranges(ranks.loc[table.index])
    result.sections.append(
        Section("Stability of the SHAP ranking", "", numbers, {"shap/stability.png": chart})
    )
