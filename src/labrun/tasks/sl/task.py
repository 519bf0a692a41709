"""The sequential-learning task, which `conf/task/sl.yaml` names."""

from dataclasses import dataclass

from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.sl.config import SequentialLearningConfig
from labrun.tasks.supervised.task import Supervised


@dataclass(frozen=True)
class SequentialLearning(SequentialLearningConfig, Supervised):
    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.sl.simulate import simulate

        return simulate(self, progress)
