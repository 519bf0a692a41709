"""The user's cache. Everything in it can be fetched or computed again."""

import contextlib
import os
import uuid
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from labrun.data.source import digest
from labrun.paths import absolute

Arrays = dict[str, np.ndarray]


def cache_folder() -> Path:
    return absolute(os.environ.get("LABRUN_CACHE") or user_cache_path("labrun"))


@contextlib.contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Lend a draft that takes the file's place once it is whole."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid.uuid4().hex}{file.suffix}")
    try:
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def cached(kind: str, key: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays stored under the key, which must cover content and settings alike."""
    file = cache_folder() / kind / f"{digest(key)}.npz"
    with (
        contextlib.suppress(OSError, ValueError, EOFError, zipfile.BadZipFile),
        np.load(file) as stored,
    ):
        return dict(stored)
    arrays = compute()
    with contextlib.suppress(OSError), replacing(file) as draft:  # a run can do without its cache
        np.savez(draft, allow_pickle=False, **arrays)
    return arrays


@contextlib.contextmanager
def one_at_a_time(key: object) -> Iterator[None]:
    """Make other processes wait, such as those about to compute the same cache entry."""
    from filelock import FileLock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(FileLock(cache_folder() / "locks" / digest(key)))
        yield
