"""Reporting what went wrong as one message, with an exit status."""

import io
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

from labrun.errors import ConfigError, LabrunError, describe, redact
from labrun.interrupts import interruptible


def exit_with(main: Callable[[], int]) -> NoReturn:
    """Run `main` and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # redirected on Windows, it has no Greek
    sys.exit(status_of(main))


def status_of(main: Callable[[], int]) -> int:
    try:
        with interruptible():
            return main()
    except SystemExit as request:
        if not isinstance(request.code, int | None):
            raise
        return request.code or 0
    except (Exception, KeyboardInterrupt) as error:
        return report(error)


def report(error: BaseException) -> int:
    """Print the error, and return the exit status."""
    if isinstance(error, KeyboardInterrupt):
        print("Interrupted.", file=sys.stderr)
        return 130 if type(error) is KeyboardInterrupt else 143
    if isinstance(error, BrokenPipeError):  # as in `labrun runs | head`
        return 141
    if isinstance(error, MemoryError):
        print("Error: There is not enough memory. Try fewer rows or trees.", file=sys.stderr)
    # scikit-learn does not export the error that it raises for a bad setting.
    elif (
        isinstance(error, LabrunError | OSError) or type(error).__name__ == "InvalidParameterError"
    ):
        print(f"Error: {describe(error)}", file=sys.stderr)
    else:
        print(redact("".join(traceback.format_exception(error))), file=sys.stderr)
    return 2 if isinstance(error, ConfigError) else 1
