"""A campaign's candidates, and how it has gone."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from labrun.figures.chart import BLUE, GREY, ORANGE, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN = 5_000
_MOST_NUMBERED = 20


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

    return Chart("The candidates, with the batch in orange.", draw, left=0.85)


def progress(rounds: pd.DataFrame, label: str) -> Chart:
    def draw(axes: Axes) -> None:
        axes.step(rounds.measurements, rounds.best, "o-", where="post", color=BLUE)
        axes.set(xlabel="Measurements", ylabel=f"Best {label} so far")
        axes.locator_params("x", integer=True)

    return Chart("The best value known at the start of each round.", draw, left=0.85)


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

    caption = "Earlier suggestions with twice their uncertainty. The last round's are blue."
    return Chart(caption, draw, left=0.85)
