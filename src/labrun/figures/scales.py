"""Log axes."""

from __future__ import annotations

from math import log10
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def label_log_ticks(axes: Axes) -> None:
    """Write the ticks of any log axis as plain text, since charts parse no mathematics."""
    from matplotlib.ticker import LogFormatter

    for scale, axis in ((axes.get_xscale(), axes.xaxis), (axes.get_yscale(), axes.yaxis)):
        if scale == "log":
            axis.set_major_formatter(lambda x, _: "10" + str(round(log10(x))).translate(_RAISED))
            axis.set_minor_formatter(LogFormatter())
