"""torchvision's data sets."""

import contextlib
import io
from typing import Any

import numpy as np
from torchvision import datasets

from labrun.data.cache import cache_folder
from labrun.data.download import data_folders
from labrun.data.folds import Part
from labrun.data.images.collection import ImageCollection, Picture, pictures_of_arrays
from labrun.data.source import Source, digest
from labrun.errors import DataError

_PARTS: tuple[Part, ...] = ("train", "test")


def read_torchvision(name: str, credit: str) -> ImageCollection:
    pictures: list[Picture] = []
    for part, dataset in zip(_PARTS, _find(name), strict=True):
        labels = [dataset.classes[target] for target in np.asarray(dataset.targets)]
        pictures += pictures_of_arrays(np.asarray(dataset.data), labels, part, len(pictures))
    content = digest([(picture.checksum, picture.label) for picture in pictures])
    source = Source(name, f"torchvision.datasets.{name}", content, credit)
    return ImageCollection(name, source, pictures)


def _find(name: str) -> list[Any]:
    dataset = getattr(datasets, name)
    for folder in data_folders():
        with contextlib.suppress(RuntimeError):
            return [dataset(folder, train) for train in (True, False)]
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            return [
                dataset(cache_folder() / "data", train, download=True) for train in (True, False)
            ]
    except (RuntimeError, OSError) as error:
        address = getattr(dataset, "url", None) or dataset.mirrors[0]
        raise DataError(
            f"Cannot download {name} from {address}. On a machine that can, call "
            f"torchvision.datasets.{name}(FOLDER, download=True), and copy what is then in "
            f"FOLDER to {data_folders()[0]}."
        ) from error
