"""What every task is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from labrun.errors import ConfigError
from labrun.progress import Progress
from labrun.result import Result
from labrun.schema import Seed


@dataclass(frozen=True)
class Task(ABC):
    """A typed config that can be run. Its fields are the keys of its file in `conf/task`."""

    seed: Seed

    @abstractmethod
    def run(self, progress: Progress) -> Result: ...

    def validate(self, progress: Progress, n_folds: int) -> Result:
        """Score the config for tuning, without a look at the test rows.

        The result's first metric is to be minimised. Report it by step too, to allow pruning.
        """
        raise ConfigError("This task cannot be tuned: it has no validation rows.")

    def threads(self) -> int:
        """Return the threads that it must have in a sweep to give the numbers it gives alone."""
        return 1

    def files_checksum(self) -> str:
        """Return a checksum of the user's files that it reads, which its config does not pin."""
        return ""
