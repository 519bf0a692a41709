"""Finding the pictures in a user's folder."""

import os
from collections.abc import Mapping
from pathlib import Path

from labrun import cores
from labrun.data.images.collection import ImageCollection, Picture
from labrun.data.images.layout import classes_and_parts
from labrun.data.source import Source, checksum
from labrun.errors import DataError

MAX_FILES = 1_000_000

_READABLE = {".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif"}
# Pictures that we cannot decode are listed as set aside, not passed over like stray files.
_UNREADABLE = {".heic", ".heif", ".avif", ".svg", ".psd", ".dng", ".cr2", ".nef"}


def read_folder(path: str) -> ImageCollection:
    folder = Path(path).expanduser().resolve()
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}. Check dataset.path.")
    files = pictures_in(folder)
    if not files:
        raise DataError(f"{folder} holds no PNG, JPEG, TIFF, BMP or WebP files.")
    return label_files(f"The pictures in {folder.name}", files, folder.name, str(folder))


def label_files(
    title: str, files: Mapping[str, Path], name: str, location: str, credit: str = ""
) -> ImageCollection:
    """Give each file the class and the part that its relative name shows."""
    checksums = cores.thread_map(_checksum_if_readable, files.values())
    pictures, rejections = [], []
    rows = zip(files, classes_and_parts(list(files)), checksums, strict=True)
    for number, (file, (label, part), sha256) in enumerate(rows, start=1):
        if not part:
            rejections.append((number, file, "it lies outside the train, val and test folders"))
        elif not label:
            rejections.append((number, file, "neither its folder nor its name gives a class"))
        else:
            pictures.append(Picture(number, file, label, part, files[file], sha256))
    source = Source.of_values(name, [*files, *checksums], location, credit)
    return ImageCollection(title, source, pictures, tuple(rejections))


def pictures_in(folder: Path) -> dict[str, Path]:
    found, visited = {}, set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__MACOSX"))
            and name != "mlruns"
            and Path(parent, name).resolve() not in visited
        ]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            if file.suffix.lower() in _READABLE | _UNREADABLE:
                found[file.relative_to(folder).as_posix()] = file
        if len(found) > MAX_FILES:
            raise DataError(f"{folder} holds more than {MAX_FILES:,} pictures.")
    return dict(sorted(found.items()))


def _checksum_if_readable(file: Path) -> str:
    try:
        return checksum(file)
    except OSError:
        return ""  # decoding will fail too, and give the reason
