"""How well a regression did."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from labrun.figures.chart import BLUE, GREY, Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def parity(
    measured: np.ndarray, predicted: np.ndarray, label: str, scores: Mapping[str, str]
) -> Chart:
    def draw(axes: Axes) -> None:
        ends = [min(measured.min(), predicted.min()), max(measured.max(), predicted.max())]
        axes.plot(ends, ends, "--", color=GREY, linewidth=1)
        axes.plot(measured, predicted, "o", color=BLUE, markersize=4, markeredgewidth=0, alpha=0.55)
        lines = "\n".join(f"{name} = {score}" for name, score in scores.items())
        axes.text(0.04, 0.97, lines, transform=axes.transAxes, va="top", linespacing=1.5)
        axes.set(xlabel=f"Measured {label}", ylabel=f"Predicted {label}")

    return Chart("Predicted against measured, for the test rows.", draw)
