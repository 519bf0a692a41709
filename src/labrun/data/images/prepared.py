"""Turning a collection of pictures into the arrays that a network trains on."""

import functools
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from labrun import cores
from labrun.data.cache import Arrays, cache_folder, cached
from labrun.data.folds import Rows
from labrun.data.images import decoding, duplicates, pixels
from labrun.data.images.collection import ImageCollection, Picture, array_checksum, rows_of
from labrun.data.images.config import Preparation
from labrun.data.images.pixels import Range, Raster
from labrun.data.samples import Rejection
from labrun.data.source import checksum
from labrun.errors import DataError

_ARRAYS_PER_CACHE_ENTRY = 256
_MOST_BYTES_IN_MEMORY = 500_000_000


@dataclass(frozen=True)
class LazyPixels:
    """Prepares pictures again whenever they are indexed, and so takes no memory or disk."""

    pictures: list[Picture]
    settings: Preparation
    ranges: Mapping[str, Range]

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        rasters = (_raster(self.pictures[row]) for row in rows)
        whole = (raster.on_white(raster.sample_range(self.ranges)) for raster in rasters)
        return np.stack([pixels.prepare(rgb, self.settings) for rgb in whole])


@dataclass(frozen=True)
class PreparedImages:
    """`pixels` is indexed by picture, row, column and colour, and may be mapped from disk."""

    pixels: np.ndarray | LazyPixels
    pictures: list[Picture]
    rows: Rows
    copies: np.ndarray
    """One number for a picture and all its copies."""
    class_names: list[str]
    ranges: dict[str, Range]
    """The black and white that all pictures of a sample type were scaled by."""
    rejections: tuple[Rejection, ...]
    settings_key: object
    """What, beside a picture's content, decides its prepared pixels."""


def prepare_images(
    collection: ImageCollection,
    settings: Preparation,
    advance: Callable[[], None],
    keep_pixels: bool = True,
) -> PreparedImages:
    """Prepare every picture, on all cores, and set aside those that cannot be read."""
    pictures = collection.pictures
    prepared = _allocate((len(pictures) if keep_pixels else 0, settings.side, settings.side, 3))
    thumbnails = np.empty((len(pictures), duplicates.SIDE, duplicates.SIDE, 3), np.uint8)
    checksums = np.empty(len(pictures), object)
    scales: dict[int, tuple[str, Range]] = {}
    problems: dict[int, str] = {}
    size = 1 if pictures and isinstance(pictures[0].content, Path) else _ARRAYS_PER_CACHE_ENTRY

    def work(start: int, ranges: Mapping[str, Range]) -> None:
        batch = slice(start, start + size)
        arguments = settings, ranges, keep_pixels
        key = [picture.checksum for picture in pictures[batch]], arguments, _code_version()
        try:
            arrays = cached("images", key, lambda: _prepare(pictures[batch], *arguments))
        except DataError as error:
            problems[start] = str(error)
            return
        if keep_pixels:
            prepared[batch] = arrays["pixels"]
        if not ranges:
            thumbnails[batch], checksums[batch] = arrays["thumbnails"], arrays["checksums"]
            scales[start] = str(arrays["sample_type"]), tuple(arrays["range"].tolist())

    def first_pass(start: int) -> None:
        work(start, {})
        for _ in pictures[start : start + size]:
            advance()

    cores.thread_map(first_pass, range(0, len(pictures), size))
    # One scale for all keeps a dark picture darker than a bright one, unless they are equalised.
    ranges: dict[str, Range] = {}
    for _, (kind, own) in sorted({} if settings.equalize else scales.items()):
        ranges[kind] = pixels.widest(own, ranges.get(kind, own))

    kept = [position for position in range(len(pictures)) if position not in problems]
    usable = [pictures[position] for position in kept]
    if keep_pixels:
        narrow = [start for start, (kind, own) in scales.items() if ranges.get(kind, own) != own]
        cores.thread_map(lambda start: work(start, ranges), narrow)
        for new, old in enumerate(kept):
            if new != old:
                prepared[new] = prepared[old]
    rejected = [(pictures[at].number, pictures[at].name, problems[at]) for at in sorted(problems)]
    classes, class_names = pd.factorize(pd.Series([p.label for p in usable]), sort=True)
    copies = _copies(usable, checksums[kept], thumbnails[kept])
    return PreparedImages(
        prepared[: len(kept)] if keep_pixels else LazyPixels(usable, settings, ranges),
        usable,
        rows_of(usable, copies, None if collection.quantity else classes),
        copies,
        [] if collection.quantity else [*class_names],
        ranges,
        (*collection.rejections, *rejected),
        (settings, ranges, _code_version()),
    )


def _prepare(
    batch: list[Picture], settings: Preparation, ranges: Mapping[str, Range], keep_pixels: bool
) -> Arrays:
    """A batch is one file, or arrays of one data set, so it has one sample type and range."""
    kept, thumbnails, checksums = [], [], []
    for raster in map(_raster, batch):
        sample_range = raster.sample_range(ranges)
        rgb = raster.on_white(sample_range)
        prepared = pixels.prepare(rgb, settings)
        kept += [prepared] if keep_pixels else []
        thumbnails.append(duplicates.thumbnail(rgb))
        # Judged after preparation, a picture is itself in any lossless format.
        checksums.append(array_checksum(np.rint(255 * prepared).astype("u1")))
    return {
        "pixels": np.array(kept),
        "thumbnails": np.stack(thumbnails),
        "checksums": np.array(checksums),
        "sample_type": np.array(raster.sample_type),
        "range": np.array(sample_range),
    }


def _raster(picture: Picture) -> Raster:
    if isinstance(content := picture.content, Path):
        return decoding.decode(content)
    return Raster(content, stated_range=(0, 255 if content.dtype == np.uint8 else 1))


def _copies(pictures: list[Picture], checksums: np.ndarray, thumbnails: np.ndarray) -> np.ndarray:
    """Number the pictures in order, with one number for a picture and all its copies."""
    exact = pd.factorize(checksums)[0]
    if len(exact) < 2:
        return exact
    key = [picture.checksum for picture in pictures], array_checksum(exact), _code_version()
    joined = cached("copies", key, lambda: {"all": duplicates.join_near_copies(exact, thumbnails)})
    return pd.factorize(joined["all"])[0]


@functools.cache
def _code_version() -> list[str]:
    files = __file__, decoding.__file__, duplicates.__file__, pixels.__file__
    libraries = "imagecodecs", "pillow", "scikit-image", "tifffile"
    return [*(checksum(Path(file)) for file in files), *map(version, libraries)]


def _allocate(shape: tuple[int, ...]) -> np.ndarray:
    """Return an empty array, in a nameless file if it is large, for the system to page."""
    if 4 * np.prod(shape) <= _MOST_BYTES_IN_MEMORY:
        return np.empty(shape, np.float32)
    cache_folder().mkdir(parents=True, exist_ok=True)  # the temporary folder may itself be memory
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        return np.memmap(file, np.float32, "w+", shape=shape)
