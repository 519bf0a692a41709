"""How well a regression did."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from labrun.figures.chart import BLUE, GREY, Chart, redrawable
from labrun.figures.scales import label_log_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@redrawable
def parity(
    measured: np.ndarray,
    predicted: np.ndarray,
    label: str,
    scores: Mapping[str, str],
    is_log: bool = False,
) -> Chart:
    def draw(axes: Axes) -> None:
        ends = [min(measured.min(), predicted.min()), max(measured.max(), predicted.max())]
        axes.plot(ends, ends, "--", color=GREY, linewidth=1)
        axes.plot(measured, predicted, "o", color=BLUE, markersize=4, markeredgewidth=0, alpha=0.55)
        lines = "\n".join(f"{name} = {score}" for name, score in scores.items())
        axes.text(0.04, 0.97, lines, transform=axes.transAxes, va="top", linespacing=1.5)
        axes.set(xlabel=f"Measured {label}", ylabel=f"Predicted {label}")
        if is_log:
            axes.loglog()
            label_log_ticks(axes)

    return Chart("Predicted against measured, for the test rows.", draw)


@redrawable
def residuals(
    measured: np.ndarray, predicted: np.ndarray, label: str, is_log: bool = False
) -> Chart:
    errors = measured / predicted if is_log else measured - predicted

    def draw(axes: Axes) -> None:
        axes.axhline(1 if is_log else 0, linestyle="--", color=GREY, linewidth=1)
        axes.plot(predicted, errors, "o", color=BLUE, ms=4, mew=0, alpha=0.55)
        axes.set(xlabel=f"Predicted {label}", ylabel=f"Measured {'/' if is_log else '−'} predicted")
        if is_log:
            axes.loglog()
            label_log_ticks(axes)

    return Chart("The residuals. A trend or a funnel shows where the model is weak.", draw)


@redrawable
def calibration(levels: np.ndarray, coverage: np.ndarray) -> Chart:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], "--", color=GREY, linewidth=1)
        axes.plot(levels, coverage, "o-", color=BLUE, markersize=4)
        axes.set(xlabel="Level of the interval", ylabel="Share of test rows inside it")

    return Chart("Calibration. Below the diagonal, the intervals are too narrow.", draw)
