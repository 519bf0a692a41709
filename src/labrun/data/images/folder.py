"""Finding the pictures in a user's folder."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from labrun import cores
from labrun.data.images.collection import ImageCollection, Picture
from labrun.data.images.config import FolderConfig
from labrun.data.images.layout import classes_and_parts
from labrun.data.source import Source, checksum
from labrun.errors import ConfigError, DataError

MAX_FILES = 1_000_000

_READABLE = {".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif"}
# Pictures that we cannot decode are listed as set aside, not passed over like stray files.
_UNREADABLE = {".heic", ".heif", ".avif", ".svg", ".psd", ".dng", ".cr2", ".nef"}


def read_folder(config: FolderConfig) -> ImageCollection:
    folder = Path(config.path).expanduser().resolve()
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}. Check dataset.path.")
    files = pictures_in(folder)
    if not files:
        raise DataError(f"{folder} holds no PNG, JPEG, TIFF, BMP or WebP files.")
    title = f"The pictures in {folder.name}"
    collection = label_files(title, files, folder.name, str(folder), needs_class=not config.labels)
    if config.labels:
        from labrun.data.images.labels import label_from_table

        collection = label_from_table(collection, config)
    if config.group and not any(picture.group for picture in collection.pictures):
        grouped = [replace(p, group=_group_in(p.name, config)) for p in collection.pictures]
        collection = replace(collection, pictures=grouped)
    return collection


def _group_in(name: str, config: FolderConfig) -> str:
    """Return what the pattern's brackets match, or else all of it.

    Only a pattern with a slash sees the folders, since one specimen may lie in several classes.
    """
    pattern = str(config.group)
    try:
        found = re.search(pattern, name if "/" in pattern else name.rpartition("/")[2], re.I)
    except re.error as error:
        raise ConfigError(f"dataset.group={pattern} is no regular expression: {error}.") from error
    if not found or not (group := "/".join(found.groups("")) or found[0]):
        column = f"is no filled column of {config.labels}, and " if config.labels else ""
        raise DataError(f"dataset.group={pattern} {column}matches nothing in the name {name}.")
    return group.casefold()


def label_files(
    title: str,
    files: Mapping[str, Path],
    name: str,
    location: str,
    credit: str = "",
    needs_class: bool = True,
) -> ImageCollection:
    """Give each file the class and the part that its relative name shows."""
    checksums = cores.thread_map(_checksum_if_readable, files.values())
    pictures, rejections = [], []
    rows = zip(files, classes_and_parts(list(files)), checksums, strict=True)
    for number, (file, (label, part), sha256) in enumerate(rows, start=1):
        if not part:
            rejections.append((number, file, "it lies outside the train, val and test folders"))
        elif needs_class and not label:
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
