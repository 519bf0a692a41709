"""torchvision's data sets."""

import contextlib
import io
from typing import Any

import numpy as np
from torchvision import datasets

from labrun.data.cache import cache_folder
from labrun.data.download import data_folders
from labrun.data.images.album import Album, album_of_arrays
from labrun.data.source import Source, digest
from labrun.errors import DataError


def album_from_torchvision(name: str, credit: str) -> Album:
    """Pool the published training and test parts; the run's own split divides them afresh."""
    parts = _find(name)
    arrays = np.concatenate([np.asarray(part.data) for part in parts])
    labels = [part.classes[target] for part in parts for target in np.asarray(part.targets)]
    album = album_of_arrays(name, Source(name, "", ""), arrays, labels)
    content = digest([(picture.checksum, picture.label) for picture in album.pictures])
    return Album(
        name, Source(name, f"torchvision.datasets.{name}", content, credit), album.pictures
    )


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
