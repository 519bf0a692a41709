"""A second Python process that runs functions on request.

Unlike a multiprocessing pool, it needs no `__main__` guard in the user's script, its crash costs
only the call in hand, and it winds up by itself when its parent is killed.
"""

import _thread
import atexit
import contextlib
import gc
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from typing import IO, Any, NoReturn, TypeVar

from labrun.errors import LabrunError, describe, redact

T = TypeVar("T")


class WorkerDied(LabrunError):
    """The process ended in the middle of a call."""


class Worker:
    """The parent's end. Calls are answered one at a time."""

    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "import labrun.worker as w; w.run_process(w.serve)"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": search_path, **(environment or {})},
            # Ctrl-C must reach the parent alone, which then has the worker record it.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(*arguments)` in the worker, and return or raise what it does."""
        import cloudpickle

        assert self._process.stdin and self._process.stdout
        request = cloudpickle.dumps((function, arguments))
        with self._lock:
            try:
                _send(self._process.stdin, request)
                succeeded, outcome = pickle.load(self._process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                status = self._process.wait()
                raise WorkerDied(f"A worker process died with exit status {status}.") from None
        if not succeeded:
            raise outcome
        return outcome

    def close(self) -> None:
        """Interrupt the call in hand, if there is one, and wait for the process to end."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self._process.wait()


def serve() -> int:
    """The worker's end: answer requests until the parent closes the pipe or dies."""
    # The pipes move off the standard streams, which libraries print to and, on Windows, lock.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, signal.default_int_handler)
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        while (request := requests.get()) is not None:
            _send(replies, _answer(request))
    return 0


def run_process(main: Callable[[], int]) -> NoReturn:
    """Be a whole process, less two costs of a short life among large libraries."""
    # A fifth of import time goes on scanning objects that are there to stay.
    gc.set_threshold(200_000, 10, 10)
    status = 1

    @atexit.register  # first in, so the last to run
    def leave_without_unloading_modules() -> None:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)

    try:
        status = main()
    except SystemExit as request:
        status = request.code if isinstance(request.code, int) else 1
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(status)


def _listen(incoming: IO[bytes], requests: "queue.SimpleQueue[bytes | None]") -> None:
    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(incoming))
    _thread.interrupt_main()
    requests.put(None)


def _answer(request: bytes) -> tuple[bool, Any]:
    try:
        function, arguments = pickle.loads(request)
        return True, function(*arguments)
    except LabrunError as error:
        return False, error
    except Exception as error:
        # Other libraries' exceptions may not unpickle, or only by importing that library.
        failure = RuntimeError(describe(error))
        failure.add_note(redact(traceback.format_exc()))
        return False, failure


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
