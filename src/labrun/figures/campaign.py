"""A campaign's candidates, and how it has gone."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from labrun.figures.chart import BLUE, GREY, ORANGE, Chart, redrawable, shortened
from labrun.models.scales import is_log_scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN = 5_000
_MOST_NUMBERED = 20


@redrawable
def candidates(ranked: pd.DataFrame, label: str) -> Chart:
    others = ranked.sample(min(len(ranked), _MOST_DRAWN), random_state=0)
    batch = ranked.dropna(subset="rank")

    def draw(axes: Axes) -> None:
        axes.plot(others.predicted, others.uncertainty, "o", color=GREY, ms=3, mew=0, alpha=0.4)
        axes.plot(batch.predicted, batch.uncertainty, "o", color=ORANGE)
        for row in batch.head(_MOST_NUMBERED).itertuples():
            place = row.predicted, row.uncertainty
            axes.annotate(str(row.rank), place, (3, 4), textcoords="offset points", fontsize=8)
        axes.set(xlabel=f"Predicted {label}", ylabel="Uncertainty")
        axes.set(xscale=_scale(ranked.predicted), yscale=_scale(ranked.predicted))

    return Chart("The candidates, with the batch in orange.", draw)


@redrawable
def progress(rounds: pd.DataFrame, column: str, label: str) -> Chart:
    def draw(axes: Axes) -> None:
        axes.step(rounds.measurements, rounds[column], "o-", where="post", color=BLUE)
        axes.set(xlabel="Measurements", ylabel=f"{label} so far", yscale=_scale(rounds[column]))
        axes.locator_params("x", integer=True)

    return Chart(f"{label} at the start of each round.", draw)


@redrawable
def outcomes(table: pd.DataFrame, label: str) -> Chart:
    is_last = table["round"] == table["round"].max()

    def draw(axes: Axes) -> None:
        both = table[["measured", "predicted"]].to_numpy()
        axes.plot([both.min(), both.max()], [both.min(), both.max()], "--", color=GREY, lw=1)
        for rows, colour in ((table[~is_last], GREY), (table[is_last], BLUE)):
            axes.errorbar(
                rows.measured, rows.predicted, 2 * rows.uncertainty, fmt="o", color=colour, lw=0.8
            )
        axes.set(xlabel=f"Measured {label}", ylabel=f"Predicted {label}")
        axes.set(xscale=_scale(both), yscale=_scale(both))

    caption = "Earlier suggestions with twice their uncertainty. The last round's are blue."
    return Chart(caption, draw)


@redrawable
def pareto_front(
    values: pd.DataFrame,
    on_front: np.ndarray,
    allowed: np.ndarray,
    picks: np.ndarray,
    spread: np.ndarray | None,
    caption: str,
) -> Chart:
    """Draw each pair of targets. Picks with a spread are suggestions, and are numbered."""
    points, size = values.to_numpy(float), values.shape[1] - 1
    is_whole = ~np.isnan(points).any(axis=1)
    kinds = [("outside the limits", ~allowed, "x"), ("measured", allowed & ~on_front, "o")]

    def draw_pair(axes: Axes, x: int, y: int) -> None:
        for label, rows, marker in kinds:
            if len(shown := points[rows & is_whole]):
                axes.plot(
                    shown[:, x], shown[:, y], marker, color=GREY, ms=3, alpha=0.4, label=label
                )
        front = points[on_front][np.argsort(points[on_front, x])]
        line = "-" if size == 1 else ""
        axes.plot(front[:, x], front[:, y], "o", ls=line, lw=1, color=BLUE, label="Pareto front")
        label = "picked" if spread is None else "suggested"
        axes.plot(picks[:, x], picks[:, y], "D", ms=3.5, color=ORANGE, label=label)
        if spread is None:
            return
        axes.errorbar(
            picks[:, x], picks[:, y], spread[:, y], spread[:, x], "none", ecolor=ORANGE, lw=0.7
        )
        for number, pick in enumerate(picks[:_MOST_NUMBERED], start=1):
            axes.annotate(str(number), pick[[x, y]], (3, 4), textcoords="offset points", fontsize=8)

    def draw(frame: Axes) -> None:
        frame.set_axis_off()
        labels = shortened(values)
        for x, y in itertools.combinations(range(size + 1), 2):
            axes = frame.inset_axes((x / size, 0.92 * (size - y) / size, 0.94 / size, 0.86 / size))
            draw_pair(axes, x, y)
            axes.set(xlabel=labels[x] * (y == size), ylabel=labels[y] * (x == 0))
            axes.set(xscale=_scale(points[:, x]), yscale=_scale(points[:, y]))
            axes.tick_params(labelbottom=y == size, labelleft=x == 0)
        legend = axes.get_legend_handles_labels()
        frame.legend(
            *legend, ncols=4, loc="upper left", fontsize=8, borderaxespad=0, columnspacing=1
        )

    return Chart(caption, draw, 3.6 + 1.8 * size, 2.4 + 1.6 * size)


def _scale(values: Any) -> str:
    """Take a log axis for positive values that span several decades."""
    return "log" if is_log_scale("auto", pd.Series(np.ravel(values))) else "linear"
