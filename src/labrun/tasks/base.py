"""What every task is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from labrun.progress import Progress
from labrun.result import Result
from labrun.schema import Seed


@dataclass(frozen=True)
class Task(ABC):
    """A typed config that can be run. Its fields are the keys of its file in `conf/task`."""

    seed: Seed

    @abstractmethod
    def run(self, progress: Progress) -> Result: ...
