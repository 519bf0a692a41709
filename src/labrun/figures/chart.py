"""A figure waiting to be drawn, in labrun's style."""

from __future__ import annotations

import functools
import inspect
import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#1f6fb2", "#d9822b", "#6b7682"
COLOURS = (BLUE, ORANGE, "#2e9470", "#a8558f", "#c4453c", "#56b4e9", "#8c7a1f", "#333333")

P = ParamSpec("P")

_LONGEST_LABEL = 38
_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals ask for text that stays text
    "svg.fonttype": "none",
    "text.parse_math": False,  # a user's `$` is not mathematics
}


@dataclass(frozen=True)
class Chart:
    """Sizes are in inches."""

    caption: str
    draw: Callable[[Axes], None]
    width: float = 5.4
    height: float = 4.0
    maker: str = ""
    """The function that made it from `data`, and can make it again."""
    data: Mapping[str, Any] = field(default_factory=dict)

    @property
    def wide(self) -> bool:
        return self.width > 7

    def figure(self) -> Figure:
        from matplotlib.figure import Figure

        with _style():
            figure = Figure((self.width, self.height), dpi=130)
            self.draw(figure.add_subplot())
            figure.tight_layout(pad=0.6)
            figure.set_layout_engine(None)  # or else saving would draw it twice
        # Lets a notebook show the figure even though pyplot does not know of it.
        figure._repr_png_ = lambda: _png(figure)  # type: ignore[attr-defined]
        return figure

    def png(self) -> bytes:
        return _png(self.figure())

    def save(self, file: Path) -> None:
        with _style():
            self.figure().savefig(file, dpi=300)


def redrawable(make: Callable[P, Chart]) -> Callable[P, Chart]:
    """Have the chart keep its arguments: numbers, text, arrays, tables, and containers of them."""

    @functools.wraps(make)
    def with_data(*arguments: P.args, **keywords: P.kwargs) -> Chart:
        data = inspect.signature(make).bind(*arguments, **keywords).arguments
        maker = f"{make.__module__}.{make.__name__}"
        return replace(make(*arguments, **keywords), maker=maker, data=data)

    return with_data


def legend_above(axes: Axes, columns: int = 3) -> None:
    """Put the legend where it hides no data."""
    axes.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, fontsize=8, columnspacing=1
    )


def shortened(labels: Iterable[object]) -> list[str]:
    texts = map(str, labels)
    return [
        text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…" for text in texts
    ]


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
