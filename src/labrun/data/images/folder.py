"""Finding the pictures in a user's folder, and their labels."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from labrun import cores
from labrun.data.images.album import Album, Picture
from labrun.data.source import Source, checksum
from labrun.data.tables.columns import in_one_case
from labrun.errors import DataError

MAX_FILES = 1_000_000

_READABLE = {".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif"}
# Pictures that we cannot decode are listed as set aside, not passed over like stray files.
_UNREADABLE = {".heic", ".heif", ".avif", ".svg", ".psd", ".dng", ".cr2", ".nef"}
_SPLIT_FOLDERS = {"train", "training", "test", "testing", "val", "valid", "validation"}
_LABEL_PATTERNS = (
    r"(.+?)[-_. (]*\d+\)?$",  # golden_retriever_12
    r"([^-_. (]+)",  # class1-front
    r"([^\W\d_]+)",  # cat7b
)


def album_of_folder(path: str) -> Album:
    folder = Path(path).expanduser().resolve()
    if not folder.is_dir():
        raise DataError(f"There is no folder {folder}. Check dataset.path.")
    files = pictures_in(folder)
    if not files:
        raise DataError(f"{folder} holds no PNG, JPEG, TIFF, BMP or WebP files.")
    return album_of_files(f"The pictures in {folder.name}", files, folder.name, str(folder))


def album_of_files(
    title: str, files: Mapping[str, Path], name: str, location: str, credit: str = ""
) -> Album:
    """Label files by their relative names."""
    labels = _labels(list(files))
    checksums = cores.thread_map(_checksum_if_readable, files.values())
    album = Album(title, Source.of_values(name, [*files, *checksums], location, credit), [])
    rejections = []
    for number, (name, sha256) in enumerate(zip(files, checksums, strict=True), start=1):
        if labels[name]:
            album.pictures.append(Picture(number, name, labels[name], files[name], sha256))
        else:
            rejections.append((number, name, "neither its folder nor its name gives a class"))
    return replace(album, rejections=tuple(rejections))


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


def _labels(names: list[str]) -> dict[str, str]:
    """Use the first level of sub-folders that tells pictures apart, or else the file names."""
    paths = [PurePosixPath(name) for name in names]
    folders = [[f for f in path.parts[:-1] if f.lower() not in _SPLIT_FOLDERS] for path in paths]
    for level in range(max(map(len, folders))):
        labels = [parts[level] if level < len(parts) else "" for parts in folders]
        if len({label.casefold() for label in labels if label}) > 1:
            return dict(zip(names, in_one_case(labels), strict=True))
    readings = [
        in_one_case([m[1] if (m := re.match(pattern, path.stem)) else "" for path in paths])
        for pattern in _LABEL_PATTERNS
    ]
    return dict(zip(names, max(readings, key=_pictures_in_shared_classes), strict=True))


def _pictures_in_shared_classes(labels: list[str]) -> int:
    counts = Counter(label for label in labels if label)
    return sum(count for count in counts.values() if count > 1) if len(counts) > 1 else 0


def _checksum_if_readable(file: Path) -> str:
    try:
        return checksum(file)
    except OSError:
        return ""  # decoding will fail too, and give the reason
