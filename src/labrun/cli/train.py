"""`labrun train`, and how it and `train.py` start Hydra."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import hydra
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from labrun.cli.status import exit_with, report
from labrun.config import catalog, search_path
from labrun.config.composing import leniently
from labrun.config.overrides import quoted
from labrun.runner.entry import failure_of, train


@hydra.main(version_base="1.3", config_path=str(catalog.CONF), config_name="config")
def application(config: DictConfig) -> object:
    return train(config)


def main(arguments: Sequence[str]) -> int:
    return run_hydra(application, arguments)


def start(application: Callable[[], None]) -> None:
    """Run a `hydra.main` function as the program."""
    exit_with(lambda: run_hydra(application, sys.argv[1:]))


def run_hydra(application: Callable[[], None], arguments: Sequence[str]) -> int:
    """Hand Hydra the arguments, with the quotation marks that the user may leave out."""
    overrides = [w for w in arguments if w.startswith("~") or ("=" in w and not w.startswith("-"))]
    flags = [word for word in arguments if word not in overrides]

    def run(words: list[str]) -> None:
        sys.argv[1:] = [*words, *flags]
        application()

    search_path.register()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its errors, for us to report
    leniently(run, [quoted(word) for word in overrides])
    return 0


class ExitOnFailure(Callback):
    """Reports a failed job in place of Hydra, after the other callbacks have heard of it."""

    def on_run_end(self, config: DictConfig, **details: Any) -> None:
        if error := failure_of(details["job_return"]):
            sys.exit(report(error))
