"""The supervised-table task, which `conf/task/tc.yaml` names."""

from dataclasses import dataclass

from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task
from labrun.tasks.supervised.config import SupervisedConfig


@dataclass(frozen=True)
class Supervised(SupervisedConfig, Task):
    conditional_settings = ("features",)

    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.supervised.study import study

        return study(self, progress).result

    def validate(self, progress: Progress, n_folds: int) -> Result:
        from labrun.tasks.supervised.validate import validate

        return validate(self, progress, n_folds)

    def files_checksum(self) -> str:
        return self.data_checksum()
