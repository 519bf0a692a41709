"""Telling a run that goes on from one whose processes all died, as in a power cut.

A process that writes to `./mlruns` holds a lock there, which the system releases when it dies.
"""

import contextlib
import functools
import uuid
from collections.abc import Iterator
from typing import Any

from labrun.tracking.store import Store
from labrun.tracking.tags import PROCESS

_FOLDER = ".running"
_held: list[Any] = []


@functools.cache
def claim(store: Store) -> dict[str, str]:
    """Return the tag that marks a run as this process's."""
    if store.address:
        return {}
    from filelock import FileLock

    name = uuid.uuid4().hex
    _held.append(FileLock(store.folder / _FOLDER / name, thread_local=False))
    _held[-1].acquire()
    return {PROCESS: name}


def dead_processes(store: Store) -> Iterator[str]:
    """Yield each one's tag value, and then forget it."""
    from filelock import FileLock

    for file in [] if store.address else sorted((store.folder / _FOLDER).glob("[0-9a-f]" * 32)):
        with contextlib.suppress(OSError):  # filelock's Timeout is one
            with FileLock(file, timeout=0):
                yield file.name
            file.unlink(missing_ok=True)
