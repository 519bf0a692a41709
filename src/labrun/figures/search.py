"""How the searches went."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from labrun.figures.chart import COLOURS, GREY, ORANGE, Chart, legend_above, redrawable
from labrun.intervals import mean_with_interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE_STYLES = ("-", "--", ":")


@redrawable
def comparison(counts: pd.DataFrame) -> Chart:
    """Draw `vs_random` for each row of features and strategy, labelled with its `evaluations`."""

    def draw(axes: Axes) -> None:
        sets = counts.groupby("features", sort=False)
        width = 0.8 / len(sets)
        for number, (name, rows) in enumerate(sets):
            x = np.arange(len(rows)) + (number + 0.5) * width - 0.4
            colour = ("#1f4e79", "#9dbad5")[number % 2]
            drawn = axes.bar(
                x, rows.vs_random, width * 0.95, label=f"{name} features", color=colour
            )
            margin = abs(rows[["low", "high"]].T / rows.evaluations - 1) * rows.vs_random
            axes.errorbar(x, rows.vs_random, margin, fmt="none", color=ORANGE, capsize=2)
            labels = [f"{count:.3g}" for count in rows.evaluations]
            axes.bar_label(drawn, labels, padding=2, fontsize=10 if len(counts) <= 8 else 7)
        axes.axhline(1, color=GREY, linestyle="--", linewidth=1, label="random search", zorder=0)
        strategies = counts.strategy.unique()
        axes.set_xticks(range(len(strategies)), [name.upper() for name in strategies])
        axes.set(ylabel="Evaluations relative to random search")
        axes.margins(y=0.1)
        legend_above(axes)

    return Chart("Evaluations until the best is found. Lower is better; labels are counts.", draw)


@redrawable
def progress_curves(
    curves: dict[tuple[str, str], np.ndarray], ceiling: float, label: str, caption: str
) -> Chart:
    """Draw each pair of features and strategy, whose curves have a row a repeat."""

    def draw(axes: Axes) -> None:
        sets, strategies = (list(dict.fromkeys(keys)) for keys in zip(*curves, strict=True))
        axes.axhline(ceiling, color=GREY, linewidth=0.8)
        for (features, strategy), repeats in curves.items():
            colour = COLOURS[strategies.index(strategy) % len(COLOURS)]
            ends = min(repeats.min(), ceiling), max(repeats.max(), ceiling)
            mean, low, high = np.transpose([mean_with_interval(step, ends) for step in repeats.T])
            steps = range(len(mean))
            axes.step(
                steps,
                mean,
                where="post",
                color=colour,
                linestyle=_LINE_STYLES[sets.index(features)],
                marker="o",
                markevery=[-1],
                label=f"{strategy.upper()}, {features}",
            )
            if len(repeats) > 1:
                axes.fill_between(steps, low, high, step="post", color=colour, alpha=0.12, lw=0)
        axes.set(xlabel="Evaluations", ylabel=label)
        axes.locator_params("x", integer=True)
        legend_above(axes)

    return Chart(caption, draw)
