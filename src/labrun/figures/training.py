"""How training went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from labrun.figures.chart import BLUE, COLOURS, ORANGE, Chart, legend_above, redrawable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@redrawable
def curves(series: Mapping[str, Sequence[float]], quantity: str) -> Chart:
    def draw(axes: Axes) -> None:
        for number, (name, values) in enumerate(series.items()):
            marker = "." if len(values) <= 30 else ""
            epochs = range(1, len(values) + 1)
            axes.plot(
                epochs, values, marker=marker, color=COLOURS[number % len(COLOURS)], label=name
            )
        axes.set(xlabel="Epoch", ylabel=quantity)
        axes.locator_params("x", integer=True, min_n_ticks=1)
        if len(series) > 1:
            legend_above(axes)

    return Chart(f"{quantity} by epoch.", draw, height=3.2)


@redrawable
def boundary(weights: np.ndarray, constant: float, examples: np.ndarray) -> Chart:
    """Draw the line f = 0.5 for a few rows of `weights`, the first of which precedes training."""
    epochs = np.unique([0, *np.geomspace(1, len(weights) - 1, 6).round().astype(int)])
    low, high = examples[:, :2].min() - 0.2, examples[:, :2].max() + 0.1

    def draw(axes: Axes) -> None:
        from matplotlib import colormaps

        for shade, epoch in zip(np.linspace(0.3, 1, len(epochs)), epochs, strict=True):
            normal, offset = weights[epoch, :2], weights[epoch, 2] * constant
            if not (length := np.hypot(*normal)):
                continue  # with no weight on a or b, there is no boundary yet
            unit = normal / length
            along = np.outer([-1, 1], unit[::-1] * [-1, 1]) * 2 * (abs(low) + abs(high))
            ends = along - unit * offset / length
            axes.plot(*ends.T, color=colormaps["Greys"](shade), label=f"epoch {epoch}")
        for target, colour, marker in ((1, BLUE, "o"), (0, ORANGE, "s")):
            points = examples[examples[:, 2] == target, :2].T
            axes.plot(*points, marker, color=colour, label=f"t = {target}")
        axes.set(xlabel="a", ylabel="b", xlim=(low, high), ylim=(low, high))
        axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))

    return Chart("The decision boundary, f = 0.5, as it moves.", draw)
