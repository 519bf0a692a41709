"""What SHAP says of the features."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from labrun.figures.chart import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    redrawable,
    shortened,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 20
_MOST_DOTS = 1000


@redrawable
def cumulative(importance: pd.Series, n_relevant: int, threshold: float) -> Chart:
    def draw(axes: Axes) -> None:
        total = importance.cumsum().to_numpy()
        point = n_relevant, total[n_relevant - 1]
        axes.plot(np.arange(len(total) + 1), [0, *total], color=BLUE)
        axes.axhline(threshold, color=GREY, linestyle="--", linewidth=1)
        axes.plot(*point, "o", color=ORANGE)
        label = f"{n_relevant} features: {point[1]:.1%}"
        side = "left" if n_relevant < 0.6 * len(total) else "right"
        axes.annotate(label, point, (6, -18), textcoords="offset points", ha=side)
        axes.set(xlabel="Number of features", ylabel="Cumulative importance", ylim=(0, 1.02))
        axes.locator_params("x", integer=True)

    return Chart(f"Cumulative importance. The dot is the count nearest to {threshold:.0%}.", draw)


@redrawable
def bars(importance: pd.Series, n_relevant: int) -> Chart:
    top = importance.head(_MOST_SHOWN)

    def draw(axes: Axes) -> None:
        colours = [BLUE if rank < n_relevant else "#b8c2cc" for rank in range(len(top))]
        axes.barh(range(len(top)), top, color=colours)
        _label_rows(axes, top.index)
        axes.set_xlabel("Share of mean |SHAP value|")

    caption = f"The {len(top)} most important features, with the relevant ones in blue."
    return Chart(caption, draw)


@redrawable
def beeswarm(values: pd.DataFrame, data: pd.DataFrame, label: str) -> Chart:
    """Draw the SHAP values of the first columns of `values`, coloured by the feature's rank."""
    shown = values.iloc[:: -(-len(values) // _MOST_DOTS), :_MOST_SHOWN]
    ranks = data[shown.columns].iloc[:: -(-len(values) // _MOST_DOTS)].rank(pct=True)

    def draw(axes: Axes) -> None:
        from matplotlib import colormaps

        x, shade = shown.to_numpy().T, ranks.to_numpy().T
        y = np.array([row + _swarm(column, np.ptp(x)) for row, column in enumerate(x)])
        axes.axvline(0, color=GREY, linewidth=0.8)
        # Lines of markers draw several times faster than a scatter. The shades take turns, so
        # that none ends up on top of all the others.
        level = np.nan_to_num(shade * 8, nan=4).round()
        for turn, step in itertools.product(range(4), np.unique(level)):
            dots = (level == step) & (np.arange(x.shape[1]) % 4 == turn)
            colour = colormaps["coolwarm"](step / 8) if step != 4 else "#c4c4c4"
            axes.plot(x[dots], y[dots], "o", color=colour, ms=3, mew=0)
        _label_rows(axes, shown.columns)
        axes.set_xlabel(f"SHAP value: effect on {label}")

    caption = (
        "Each dot is a sample, red where the feature's value is high and blue where it is low."
    )
    return Chart(caption, draw, width=10, height=1.2 + 0.19 * shown.shape[1])


def _swarm(values: np.ndarray, span: float) -> np.ndarray:
    """Return vertical offsets that stack the dots which would hide each other."""
    bins = pd.Series(np.round(values * 200 / (span or 1)))
    place = bins.groupby(bins).cumcount().to_numpy()
    offsets = (place + 1) // 2 * (-1.0) ** place
    return 0.4 * offsets / max(np.abs(offsets).max(), 4)


def _label_rows(axes: Axes, names: pd.Index) -> None:
    axes.set_yticks(range(len(names)), shortened(names), fontsize=8)
    axes.tick_params("y", length=0)
    axes.set_ylim(len(names) - 0.4, -0.6)
