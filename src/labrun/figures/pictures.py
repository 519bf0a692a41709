"""Pictures in a grid, with a caption under each."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from labrun.figures.chart import Chart, redrawable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 8
_CELL_WIDTH, _CELL_HEIGHT = 1.12, 1.55
_LONGEST_LINE = 19


@redrawable
def contact_sheet(
    pictures: np.ndarray, captions: list[list[str]], wrong: np.ndarray, caption: str
) -> Chart:
    """`pictures` has 8-bit samples."""
    columns = _COLUMNS if len(pictures) > _COLUMNS // 2 else _COLUMNS // 2
    rows = -(-len(pictures) // columns)

    def draw(axes: Axes) -> None:
        for number, (picture, lines) in enumerate(zip(pictures, captions, strict=True)):
            x, y = number % columns * _CELL_WIDTH, number // columns * _CELL_HEIGHT
            axes.imshow(picture, extent=(x, x + 1, y + 1, y))
            text = "\n".join(
                line if len(line) <= _LONGEST_LINE else "…" + line[1 - _LONGEST_LINE :]
                for line in lines
            )
            colour = "#c4453c" if wrong[number] else "black"
            axes.text(x + 0.5, y + 1.04, text, ha="center", va="top", fontsize=8, color=colour)
        axes.set(xlim=(-0.06, columns * _CELL_WIDTH - 0.06), ylim=(rows * _CELL_HEIGHT, 0))
        axes.set_axis_off()

    return Chart(caption, draw, 1.25 * columns + 0.2, 1.73 * rows + 0.2)


def overlaid(pictures: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """Tint faded grey pictures red where a map is positive, and blue where it is negative."""
    faded = 0.65 + 0.35 * pictures.mean(axis=-1, keepdims=True)
    scale = np.quantile(np.abs(maps), 0.995, axis=(1, 2), keepdims=True)
    strength = (np.abs(maps) / np.where(scale > 0, scale, 1)).clip(0, 1)[..., None]
    tint = np.where(maps[..., None] > 0, [0.85, 0.05, 0.2], [0.05, 0.4, 0.85])
    return faded * (1 - strength) + tint * strength
