"""A figure waiting to be drawn, in labrun's style."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#1f6fb2", "#d9822b", "#6b7682"
COLOURS = (BLUE, ORANGE, "#2e9470", "#a8558f", "#c4453c", "#56b4e9", "#8c7a1f", "#333333")

_LONGEST_LABEL = 38
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's `$` is not mathematics
}


@dataclass(frozen=True)
class Chart:
    """Sizes are in inches. Fixed margins take half the time of matplotlib's automatic layout."""

    caption: str
    draw: Callable[[Axes], None]
    width: float = 5.4
    height: float = 4.0
    left: float = 0.75
    bottom: float = 0.55
    right: float = 0.15

    @property
    def wide(self) -> bool:
        return self.width > 7

    def figure(self) -> Figure:
        from matplotlib.figure import Figure

        with _style():
            figure = Figure((self.width, self.height), dpi=130)
            inner_width = self.width - self.left - self.right
            inner_height = self.height - self.bottom - 0.15
            corner = self.left / self.width, self.bottom / self.height
            self.draw(
                figure.add_axes((*corner, inner_width / self.width, inner_height / self.height))
            )
        # Lets a notebook show the figure even though pyplot does not know of it.
        figure._repr_png_ = lambda: _png(figure)  # type: ignore[attr-defined]
        return figure

    def png(self) -> bytes:
        return _png(self.figure())


def shortened(labels: Iterable[object]) -> list[str]:
    texts = map(str, labels)
    return [
        text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…" for text in texts
    ]


def room_for(labels: Iterable[object]) -> float:
    """Return the margin that these tick labels need at 8 points."""
    return 0.3 + 0.065 * max(map(len, shortened(labels)), default=0)


@contextmanager
def _style() -> Iterator[None]:
    from matplotlib import rc_context

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def _png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with _style():
        figure.savefig(picture, format="png", pil_kwargs={"compress_level": 2})
    return picture.getvalue()
