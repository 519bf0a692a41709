"""The `labrun` command. Each subcommand is a module with a `main(arguments)`."""

import importlib
import os
import sys
from collections.abc import Sequence

from labrun.cli.status import exit_with, status_of
from labrun.errors import ConfigError, suggest

COMMANDS = {
    "train": "run an experiment; `labrun train --help` lists what there is",
    "runs": "list and filter the runs",
    "report": "find a run's report, or compare several runs in a new one",
    "predict": "apply a run's model to the rows of a table, or to pictures",
    "reproduce": "run a stored config again, and say what differs",
    "ui": "browse the runs in the MLflow UI",
}


def main() -> None:
    exit_with(lambda: _dispatch(sys.argv[1:]))


def exit_status(arguments: Sequence[str]) -> int:
    return status_of(lambda: _dispatch(arguments))


def _dispatch(arguments: Sequence[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print("usage: labrun COMMAND [--help] ...\n")
        print("\n".join(f"  {name:<10} {purpose}" for name, purpose in COMMANDS.items()))
        print(f"\n{importlib.import_module('labrun.config.catalog').options_text()}")
        return 0
    if arguments[0] == "-sc":  # Hydra's completion script calls the program without its command
        os.environ["COMP_LINE"] = os.environ.get("COMP_LINE", "").replace(" train ", " ", 1)
        arguments = ["train", *arguments]
    command, *rest = arguments
    if command not in COMMANDS:
        hint = (
            f"Did you mean labrun train {command}?"
            if "=" in command
            else suggest(command, COMMANDS)
        )
        raise ConfigError(f"There is no command {command!r}. {hint}")
    return importlib.import_module(f"labrun.cli.{command}").main(rest)
