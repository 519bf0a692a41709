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
from labrun.data.images.collection import ImageCollection, Picture, array_checksum
from labrun.data.images.config import Preparation
from labrun.data.images.pixels import Range, Raster
from labrun.data.samples import Rejection
from labrun.data.source import checksum
from labrun.errors import DataError

_ARRAYS_PER_CACHE_ENTRY = 256
_MOST_BYTES_IN_MEMORY = 500_000_000


@dataclass(frozen=True)
class PreparedImages:
    """`pixels` is indexed by picture, row, column and colour, and may be mapped from disk."""

    pixels: np.ndarray
    pictures: list[Picture]
    rows: Rows
    class_names: list[str]
    ranges: dict[str, Range]
    """The black and white that all pictures of a sample type were scaled by."""
    rejections: tuple[Rejection, ...]


def prepare_images(
    collection: ImageCollection, settings: Preparation, advance: Callable[[], None]
) -> PreparedImages:
    """Prepare every picture, on all cores, and set aside those that cannot be read."""
    pictures = collection.pictures
    prepared = _allocate((len(pictures), settings.size, settings.size, 3))
    thumbnails = np.empty((len(pictures), duplicates.SIDE, duplicates.SIDE, 3), np.uint8)
    checksums = np.empty(len(pictures), object)
    scales: dict[int, tuple[str, Range]] = {}
    problems: dict[int, str] = {}
    size = 1 if pictures and isinstance(pictures[0].content, Path) else _ARRAYS_PER_CACHE_ENTRY

    def work(start: int, ranges: Mapping[str, Range]) -> None:
        batch = slice(start, start + size)
        key = [picture.checksum for picture in pictures[batch]], settings, ranges, _code_version()
        try:
            arrays = cached("images", key, lambda: _prepare(pictures[batch], settings, ranges))
        except DataError as error:
            problems[start] = str(error)
            return
        prepared[batch] = arrays["pixels"]
        if not ranges:
            thumbnails[batch] = arrays["thumbnails"]
            # Judged after preparation, a picture is itself in any lossless format.
            checksums[batch] = [*map(array_checksum, np.rint(255 * prepared[batch]).astype("u1"))]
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
    narrow = [start for start, (kind, own) in scales.items() if ranges.get(kind, own) != own]
    cores.thread_map(lambda start: work(start, ranges), narrow)

    kept = [position for position in range(len(pictures)) if position not in problems]
    for new, old in enumerate(kept):
        if new != old:
            prepared[new] = prepared[old]
    usable = [pictures[position] for position in kept]
    rejected = [(pictures[at].number, pictures[at].name, problems[at]) for at in sorted(problems)]
    classes, class_names = pd.factorize(pd.Series([p.label for p in usable]), sort=True)
    groups = _groups(usable, checksums[kept], thumbnails[kept])
    rows = Rows(groups, classes, parts=np.array([picture.part for picture in usable]))
    rejections = (*collection.rejections, *rejected)
    return PreparedImages(prepared[: len(kept)], usable, rows, [*class_names], ranges, rejections)


def _prepare(batch: list[Picture], settings: Preparation, ranges: Mapping[str, Range]) -> Arrays:
    """A batch is one file, or arrays of one data set, so it has one sample type and range."""
    prepared, thumbnails = [], []
    for content in (picture.content for picture in batch):
        if isinstance(content, Path):
            raster = decoding.decode(content)
        else:
            raster = Raster(content, stated_range=(0, 255 if content.dtype == np.uint8 else 1))
        sample_range = raster.sample_range(ranges)
        rgb = raster.on_white(sample_range)
        prepared.append(pixels.prepare(rgb, settings))
        thumbnails.append(duplicates.thumbnail(rgb))
    return {
        "pixels": np.stack(prepared),
        "thumbnails": np.stack(thumbnails),
        "sample_type": np.array(raster.sample_type),
        "range": np.array(sample_range),
    }


def _groups(pictures: list[Picture], checksums: np.ndarray, thumbnails: np.ndarray) -> np.ndarray:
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
