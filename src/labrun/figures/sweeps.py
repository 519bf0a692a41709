"""Many runs side by side."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from labrun.figures.chart import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    Chart,
    legend_above,
    redrawable,
    shortened,
)
from labrun.figures.metrics import describe_metric
from labrun.intervals import mean_with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FEWEST_FOR_AN_INTERVAL = 5


@redrawable
def metric_against(by_seed: pd.Series, key: str, name: str, unit: str) -> Chart:
    """`by_seed` is indexed by the setting's value and the seed."""
    groups, metric = by_seed.groupby(level=0), describe_metric(name, unit)
    values = list(groups.groups)
    numeric = pd.api.types.is_numeric_dtype(by_seed.index.get_level_values(0))
    places = values if numeric else list(range(len(values)))
    has_intervals = groups.size().min() >= _FEWEST_FOR_AN_INTERVAL

    def draw(axes: Axes) -> None:
        for place, (_, runs) in zip(places, groups, strict=True):
            axes.plot([place] * len(runs), runs, ".", color=GREY, alpha=0.7)
        mean, low, high = np.transpose([mean_with_interval(v, metric.bounds) for _, v in groups])
        margins = [mean - low, high - mean] if has_intervals else None
        axes.errorbar(places, mean, margins, fmt="o-" if numeric else "o", color=BLUE, capsize=3)
        if not numeric:
            axes.set_xticks(places, shortened(values), fontsize=8)
            if len("".join(map(str, values))) > 50:
                axes.tick_params("x", labelrotation=45)
            axes.set_xlim(-0.5, len(places) - 0.5)
        elif min(values) > 0 and max(values) / min(values) > 30:
            axes.set_xscale("log")
            axes.set_xticks(
                values[:: -(-len(values) // 8)], [f"{v:g}" for v in values[:: -(-len(values) // 8)]]
            )
            axes.minorticks_off()
        axes.set(xlabel=key, ylabel=metric.label)

    shown = "mean and 95% interval" if has_intervals else "mean"
    return Chart(f"{metric.label} against {key}: each seed, and their {shown}.", draw, height=3.4)


@redrawable
def learning_curve(scores: pd.DataFrame, name: str, unit: str) -> Chart:
    """`scores` has a row for each run: its `rows`, `score` and other `settings`."""
    label = describe_metric(name, unit).label

    def draw(axes: Axes) -> None:
        for (settings, runs), colour in zip(scores.groupby("settings"), itertools.cycle(COLOURS)):
            axes.plot(runs.rows, runs.score, ".", color=colour, alpha=0.4)
            mean = runs.groupby("rows").score.mean()
            axes.plot(mean.index, mean, "o-", color=colour, label=shortened([settings])[0])
        axes.set(xscale="log", xlabel="Rows used", ylabel=label)
        sizes = np.unique(scores.rows)
        sizes = sizes[:: -(-len(sizes) // 6)]
        axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
        axes.minorticks_off()
        if scores.settings.nunique() > 1:
            legend_above(axes, 2)

    caption = "The learning curve. If it has not levelled off, more rows would help."
    return Chart(caption, draw, height=3.6)


@redrawable
def differences(table: pd.DataFrame, unit: str, case: str) -> Chart:
    """Draw how much each `model` is `worse_by`, from `low` to `high`, than the `best`."""
    shown = table.head(20)

    def draw(axes: Axes) -> None:
        rows = range(len(shown))
        axes.axvline(0, color=GREY, linestyle="--", linewidth=1)
        axes.hlines(rows, shown.low, shown.high, color=BLUE)
        axes.plot(shown.worse_by, rows, "o", color=BLUE)
        axes.set_yticks(rows, shortened(shown.model), fontsize=8)
        label = describe_metric(shown.metric.iloc[0], unit).label
        axes.set(xlabel=f"Worse by, in {label}", ylim=(len(shown) - 0.5, -0.5))

    caption = (
        f"Each model against {shown.best.iloc[0]}{f', with {case}' if case else ''}. "
        "Where an interval crosses the dashed line, the difference may be chance."
    )
    return Chart(caption, draw, height=1.3 + 0.25 * len(shown))


@redrawable
def metric_by_seed(values: pd.Series, name: str, unit: str) -> Chart:
    metric = describe_metric(name, unit)
    has_interval = len(values) >= _FEWEST_FOR_AN_INTERVAL

    def draw(axes: Axes) -> None:
        interval = mean_with_interval(values, metric.bounds)
        if has_interval:
            axes.axhspan(interval.low, interval.high, color=BLUE, alpha=0.15, linewidth=0)
        axes.axhline(interval.mean, color=BLUE)
        axes.plot(values.index, values, "o", color=GREY, markersize=4)
        axes.locator_params("x", integer=True)
        axes.set(xlabel="seed", ylabel=metric.label)

    shown = "mean and its 95% interval" if has_interval else "mean"
    return Chart(f"{metric.label} for each seed, with the {shown}.", draw, height=3.4)


@redrawable
def heat_map(cells: pd.DataFrame, metric: str) -> Chart:
    def draw(axes: Axes) -> None:
        picture = axes.imshow(cells, cmap="viridis", aspect="auto", origin="lower")
        low, high = picture.get_clim()
        axes.figure.colorbar(picture, ax=axes)
        axes.set_xticks(range(cells.shape[1]), shortened(cells.columns), fontsize=8)
        axes.set_yticks(range(len(cells)), shortened(cells.index), fontsize=8)
        axes.set(xlabel=cells.columns.name, ylabel=cells.index.name)
        for (row, column), value in np.ndenumerate(cells.to_numpy()):
            if cells.size <= 64 and not np.isnan(value):
                colour = "black" if value > low + 0.6 * (high - low) else "white"
                axes.text(
                    column, row, f"{value:.3g}", ha="center", va="center", color=colour, fontsize=8
                )

    return Chart(f"{metric}, as the mean over seeds.", draw)


@redrawable
def rank_ranges(ranks: pd.DataFrame) -> Chart:
    """`ranks` has a row a feature, the most important first, and a column a run."""
    top = ranks.head(20)

    def draw(axes: Axes) -> None:
        rows = range(len(top))
        axes.hlines(rows, top.min(axis="columns"), top.max(axis="columns"), color=GREY)
        axes.plot(top.median(axis="columns"), rows, "o", color=BLUE)
        axes.set_yticks(rows, shortened(top.index), fontsize=8)
        axes.locator_params("x", integer=True)
        axes.set(xlabel="Rank", ylim=(len(top) - 0.4, -0.6))

    caption = "Each feature's median rank across the runs, and its range."
    return Chart(caption, draw, width=10, height=1.2 + 0.19 * len(top))


@redrawable
def tuning_history(trials: pd.DataFrame, metric: str, sign: int) -> Chart:
    def draw(axes: Axes) -> None:
        complete, pruned = (trials[trials.state == state] for state in ("complete", "pruned"))
        axes.plot(pruned.trial, pruned[metric], "x", color=GREY, label="pruned")
        axes.plot(complete.trial, complete[metric], "o", color=BLUE, label="complete")
        axes.step(
            complete.trial,
            sign * (sign * complete[metric]).cummin(),
            where="post",
            color=ORANGE,
            label="best",
        )
        axes.locator_params("x", integer=True)
        axes.set(xlabel="Trial", ylabel=describe_metric(metric).label)
        legend_above(axes)

    return Chart(
        f"Each trial's validation score. {'Lower' if sign > 0 else 'Higher'} is better.", draw
    )


@redrawable
def setting_importance(shares: dict[str, float]) -> Chart:
    def draw(axes: Axes) -> None:
        axes.barh(shortened(shares)[::-1], list(shares.values())[::-1], color=BLUE)
        axes.tick_params("y", labelsize=8)
        axes.set_xlabel("Importance")

    return Chart("How much each setting mattered, by Optuna's estimate.", draw)
