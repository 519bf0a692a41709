"""Which of a sweep's models is better, from their differences on the same test rows."""

import io
from collections import defaultdict

import numpy as np
import pandas as pd

from labrun.figures import sweeps as charts
from labrun.figures.metrics import describe_metric
from labrun.intervals import corrected_interval
from labrun.result import Result, Section
from labrun.tracking import reading
from labrun.tracking.reading import StoredRun
from labrun.tracking.store import Store

_SCORES = ("mae_log10", "mae", "accuracy")
_OF_THE_MODEL = ("model", "features", "train", "prepare")


def add_paired(
    result: Result, runs: list[StoredRun], keys: list[str], unit: str, store: Store
) -> None:
    """`keys` are the settings that vary. Models are compared wherever the other ones agree."""
    of_model = [key for key in keys if key.partition(".")[0] in _OF_THE_MODEL]
    cases = defaultdict(list)
    for run in runs:
        cases[_label(run, [key for key in keys if key not in (*of_model, "seed")])].append(run)
    section = Section("Which model is better")
    for number, (case, members) in enumerate(cases.items() if of_model else (), start=1):
        if (table := _differences(members, of_model, store)) is None:
            continue
        sentence = _verdict(table.iloc[0], unit)
        result.notes.append(f"With {case}: {sentence}" if case else sentence)
        ending = f"_{number}" if case else ""
        result.tables[f"paired{ending}.csv"] = table
        section.charts[f"comparison/paired{ending}.png"] = charts.differences(table, unit, case)
    if section.charts:
        section.text = (
            "Each model is compared with the best one on the same test rows. The 95% intervals "
            "allow for the overlap of the training rows (Nadeau and Bengio's corrected t)."
        )
        result.sections.append(section)


def _label(run: StoredRun, keys: list[str]) -> str:
    named = (f"{key}={run.params[key]}" for key in keys if key in run.params)
    return " ".join(named).removeprefix("model=")


def _differences(runs: list[StoredRun], keys: list[str], store: Store) -> pd.DataFrame | None:
    """Return how much worse each model is than the best, the closest first."""
    shared = set.intersection(*(set(run.metrics) for run in runs))
    metrics = (f"{part}/{name}" for name in _SCORES for part in ("cv", "test"))
    if not (metric := next((name for name in metrics if name in shared), None)):
        return None
    by_model: dict[str, dict[tuple[object, ...], float]] = defaultdict(dict)
    for run in runs:
        scores, ratio = _scores(run, metric, store)
        rows = run.params["seed"], run.tags.get("labrun.folds"), run.metrics.get("data/rows")
        by_model[_label(run, keys)] |= {(str(rows), fold): s for fold, s in enumerate(scores)}
    folds = pd.DataFrame(by_model).dropna()
    if min(folds.shape) < 2 or not ratio:
        return None
    losses = -folds if metric.endswith("accuracy") else folds
    best, *others = losses.mean().sort_values(kind="stable").index
    return pd.DataFrame(
        {"best": best, "model": other, "metric": metric, "folds": len(folds)}
        | corrected_interval(losses[other] - losses[best], ratio)._asdict()
        for other in others
    ).rename(columns={"mean": "worse_by"})


def _scores(run: StoredRun, metric: str, store: Store) -> tuple[np.ndarray, float]:
    """Return each fold's score, and the ratio of test rows to training rows, or else 0."""
    part, _, name = metric.partition("/")
    if part == "test":
        size = run.params.get("split.test_size", "null")
        share = 0.0 if size == "null" else float(size)
        return np.array([run.metrics[metric]]), share / (1 - share)
    folds = pd.read_csv(io.StringIO(reading.artifact_text(store, run.run_id, "folds.csv")))
    return folds[name].to_numpy(), 1 / (len(folds) - 1)


def _verdict(row: pd.Series, unit: str) -> str:
    direction = "higher" if row.metric.endswith("accuracy") else "lower"
    gap = (
        f"its {describe_metric(row.metric, unit).label} is {direction} by {row.worse_by:.3g}, "
        f"with a 95% interval from {row.low:.3g} to {row.high:.3g}."
    )
    if row.low > 0:
        return f"{row.best} is better than {row.model}, the next best: {gap}"
    return f"These tests cannot tell whether {row.best} is better than {row.model}: {gap}"
