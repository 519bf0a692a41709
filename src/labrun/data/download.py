"""Finding a built-in data file on this machine, or else downloading it."""

import os
from pathlib import Path

from labrun.data.cache import cache_folder
from labrun.data.source import checksum
from labrun.errors import DataError
from labrun.paths import absolute


def data_folders() -> list[Path]:
    """Return the folders where the user may have put built-in data, in order of precedence."""
    named = [absolute(folder)] if (folder := os.environ.get("LABRUN_DATA")) else []
    return [*named, absolute("data")]


def fetch(name: str, url: str, sha256: str) -> Path:
    """Return the path of a file with this checksum. `name` may include a sub-folder."""
    for file in (folder / name for folder in data_folders()):
        if file.is_file():
            if checksum(file) != sha256:
                raise DataError(
                    f"{file} differs from the published file, so its results would too. "
                    f"Replace it with {url}, or move it away to have it downloaded."
                )
            return file

    import pooch

    pooch.get_logger().setLevel("ERROR")
    cached = cache_folder() / "data" / name
    try:
        return Path(pooch.retrieve(url, sha256, cached.name, cached.parent))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise DataError(
            f"Cannot download {name} ({cause}). Get it from {url} "
            f"and put it in {(data_folders()[0] / name).parent}."
        ) from error
