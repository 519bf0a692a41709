"""The `labrun` command. Each subcommand is a module with a `main(arguments)`."""

import importlib
import io
import sys
import traceback
from collections.abc import Sequence

from labrun.errors import ConfigError, LabrunError, describe, redact, suggest
from labrun.worker import run_process

COMMANDS = {
    "train": "run an experiment; `labrun train --help` lists what there is",
    "runs": "list and filter the runs",
    "report": "find a run's report, or compare several runs in a new one",
    "predict": "apply a run's model to the rows of a table, or to pictures",
    "reproduce": "run a stored config again, and say what differs",
    "ui": "browse the runs in the MLflow UI",
}


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # redirected on Windows, it has no Greek
    run_process(lambda: exit_status(sys.argv[1:] if arguments is None else arguments))


def exit_status(arguments: Sequence[str]) -> int:
    """Run a command, and report what goes wrong as one message."""
    try:
        return _dispatch(arguments)
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", file=sys.stderr)
        return 130 if type(interrupt) is KeyboardInterrupt else 143
    except BrokenPipeError:  # as in `labrun runs | head`
        return 141
    except MemoryError:
        print("Error: There is not enough memory. Try fewer rows or trees.", file=sys.stderr)
        return 1
    except (LabrunError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        return 2 if isinstance(error, ConfigError) else 1
    except Exception:
        print(redact(traceback.format_exc()), file=sys.stderr)
        return 1


def _dispatch(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print("usage: labrun COMMAND [--help] ...\n")
        print("\n".join(f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items()))
        print(f"\n{importlib.import_module('labrun.cli.train').options_text()}")
        return 0
    command, *rest = arguments
    if command not in COMMANDS:
        hint = (
            f"Did you mean labrun train {command}?"
            if "=" in command
            else suggest(command, COMMANDS)
        )
        raise ConfigError(f"There is no command {command!r}. {hint}")
    return importlib.import_module(f"labrun.cli.{command}").main(rest)
