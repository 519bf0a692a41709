"""Labelled pictures before and after preparation."""

import functools
import hashlib
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from labrun import cores
from labrun.data.cache import Arrays, cache_folder, cached
from labrun.data.folds import Rows
from labrun.data.images import pixels
from labrun.data.images.config import Preparation
from labrun.data.samples import Rejection, drawn
from labrun.data.source import Source, checksum
from labrun.errors import DataError

_ARRAYS_PER_CACHE_ENTRY = 256
_MOST_BYTES_IN_MEMORY = 500_000_000


@dataclass(frozen=True)
class Picture:
    """`content` is a file or its pixels, and `checksum` is that of the content."""

    number: int
    name: str
    label: str
    content: Path | np.ndarray
    checksum: str


@dataclass(frozen=True)
class Album:
    title: str
    source: Source
    pictures: list[Picture]
    rejections: tuple[Rejection, ...] = ()

    def draw(self, count: int | None, seed: int) -> Self:
        if count is None:
            return self
        positions = drawn(len(self.pictures), count, seed, "dataset.n_rows")
        return replace(self, pictures=[self.pictures[position] for position in positions])


@dataclass(frozen=True)
class Images:
    """`pixels` is indexed by picture, row, column and colour, and may be mapped from disk."""

    pixels: np.ndarray
    names: pd.Series
    rows: Rows
    class_names: list[str]
    rejections: tuple[Rejection, ...]


def album_of_arrays(
    title: str, source: Source, arrays: np.ndarray, labels: Sequence[object]
) -> Album:
    pictures = [
        Picture(number, f"#{number}", str(label), array, _checksum(array))
        for number, (array, label) in enumerate(zip(arrays, labels, strict=True))
    ]
    return Album(title, source, pictures)


def prepare_album(album: Album, settings: Preparation, advance: Callable[[], None]) -> Images:
    """Prepare every picture, on all cores, and set aside those that cannot be read."""
    pictures = album.pictures
    prepared = _allocate((len(pictures), settings.size, settings.size, 3))
    size = 1 if pictures and isinstance(pictures[0].content, Path) else _ARRAYS_PER_CACHE_ENTRY

    def work(start: int) -> list[str | DataError]:
        batch = pictures[start : start + size]
        key = [p.checksum for p in batch], settings, _recipe_version()
        try:
            arrays = cached("images", key, lambda: _prepare_batch(batch, settings))["pixels"]
        except DataError as error:
            return [error]
        finally:
            for _ in batch:
                advance()
        prepared[start : start + size] = arrays
        # Judged after preparation, a picture is itself in any lossless format.
        return [_checksum(np.round(array * 255).astype(np.uint8)) for array in arrays]

    batches = cores.thread_map(work, range(0, len(pictures), size))
    kept: list[tuple[str, str, str]] = []
    rejections = list(album.rejections)
    for position, outcome in enumerate(outcome for batch in batches for outcome in batch):
        picture = pictures[position]
        if isinstance(outcome, DataError):
            rejections.append((picture.number, picture.name, str(outcome)))
            continue
        if len(kept) != position:
            prepared[len(kept)] = prepared[position]
        kept.append((picture.name, picture.label, outcome))
    table = pd.DataFrame(kept, columns=["image", "label", "content"])
    classes, class_names = pd.factorize(table.label, sort=True)
    rows = Rows(pd.factorize(table.content)[0], classes)
    return Images(prepared[: len(kept)], table.image, rows, list(class_names), tuple(rejections))


def _prepare_batch(batch: list[Picture], settings: Preparation) -> Arrays:
    decoded = (
        pixels.decode(p.content) if isinstance(p.content, Path) else p.content for p in batch
    )
    return {"pixels": np.stack([pixels.prepare(array, settings) for array in decoded])}


@functools.cache
def _recipe_version() -> tuple[str, ...]:
    return checksum(Path(pixels.__file__)), version("scikit-image"), version("pillow")


def _allocate(shape: tuple[int, ...]) -> np.ndarray:
    """Return an empty array, in a nameless file if it is large, for the system to page."""
    if 4 * np.prod(shape) <= _MOST_BYTES_IN_MEMORY:
        return np.empty(shape, np.float32)
    cache_folder().mkdir(parents=True, exist_ok=True)  # the temporary folder may itself be memory
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        return np.memmap(file, np.float32, "w+", shape=shape)


def _checksum(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes() + repr((array.shape, array.dtype)).encode()).hexdigest()
