"""How the searches went."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from labrun.figures.chart import COLOURS, GREY, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LINE_STYLES = ("-", "--", ":")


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
            axes.bar_label(drawn, [f"{count:.3g}" for count in rows.evaluations], padding=2)
        axes.axhline(1, color=GREY, linestyle="--", linewidth=1, label="random search", zorder=0)
        strategies = counts.strategy.unique()
        axes.set_xticks(range(len(strategies)), [name.upper() for name in strategies])
        axes.set(ylabel="Evaluations relative to random search")
        axes.set_ylim(0, 1.25 * max(1, counts.vs_random.max()))
        axes.legend(ncols=3, loc="upper center", fontsize=8, columnspacing=1)

    return Chart("Evaluations until the best is found. Lower is better; labels are counts.", draw)


def best_so_far(curves: dict[tuple[str, str], np.ndarray], optimum: float, label: str) -> Chart:
    """Draw each pair of features and strategy's best value, from before its first pick."""

    def draw(axes: Axes) -> None:
        sets, strategies = (list(dict.fromkeys(keys)) for keys in zip(*curves, strict=True))
        axes.axhline(optimum, color=GREY, linewidth=0.8)
        for (features, strategy), curve in curves.items():
            axes.step(
                range(len(curve)),
                curve,
                where="post",
                color=COLOURS[strategies.index(strategy) % len(COLOURS)],
                linestyle=_LINE_STYLES[sets.index(features)],
                marker="o",
                markevery=[-1],
                label=f"{strategy.upper()}, {features}",
            )
        axes.set(xlabel="Evaluations", ylabel=f"Best {label} so far")
        axes.locator_params("x", integer=True)
        rising = optimum > next(iter(curves.values()))[0]
        axes.legend(fontsize=8, loc="lower right" if rising else "upper right")

    return Chart("The best value known after each pick. The grey line is the pool's best.", draw)
