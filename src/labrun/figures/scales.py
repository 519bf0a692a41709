"""Log axes."""

from __future__ import annotations

from math import log10
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def log_axes(axes: Axes, which: str) -> None:
    """`which` holds "x", "y" or both. Ticks are plain text, since charts parse no mathematics."""
    from matplotlib.ticker import LogFormatter

    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name in which:
            axes.set(**{f"{name}scale": "log"})
            axis.set_major_formatter(lambda x, _: "10" + str(round(log10(x))).translate(_RAISED))
            axis.set_minor_formatter(LogFormatter())
