"""How well a classifier did."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from labrun.figures.chart import Chart, redrawable, shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELLED = 25


@redrawable
def confusion(counts: np.ndarray, classes: list[str]) -> Chart:
    labelled = len(classes) <= _MOST_LABELLED
    upright = max(map(len, classes)) * len(classes) > 45

    def draw(axes: Axes) -> None:
        axes.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
        axes.set(xlabel="Predicted class", ylabel="True class")
        if not labelled:
            return
        axes.set_xticks(range(len(classes)), shortened(classes), fontsize=8, rotation=90 * upright)
        axes.set_yticks(range(len(classes)), shortened(classes), fontsize=8)
        for row, column in np.argwhere(counts):
            count = counts[row, column]
            colour = "white" if count > 0.55 * counts.max() else "black"
            axes.text(column, row, count, ha="center", va="center", color=colour, fontsize=8)

    caption = "The confusion matrix. Right answers lie on the diagonal."
    return Chart(caption, draw, height=4.6)
