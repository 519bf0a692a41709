"""What a relative path means when `hydra.job.chdir` has moved a job to another folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_launch_folders: list[Path] = []


def launch_folder() -> Path:
    """Return the folder that the user typed the command in."""
    return _launch_folders[-1] if _launch_folders else Path.cwd()


def absolute(path: str | Path) -> Path:
    return launch_folder() / Path(path).expanduser()


@contextmanager
def launched_from(folder: str | Path) -> Iterator[None]:
    _launch_folders.append(Path(folder))
    try:
        yield
    finally:
        _launch_folders.pop()
