"""The image task, which `conf/task/cnn.yaml` names."""

from dataclasses import dataclass

from labrun import cores
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task
from labrun.tasks.cnn.config import ImageConfig


@dataclass(frozen=True)
class ImageTask(ImageConfig, Task):
    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.cnn.study import study

        return study(self, progress)

    def validate(self, progress: Progress, n_folds: int) -> Result:
        from labrun.tasks.cnn.training import validate

        return validate(self, progress)

    def threads(self) -> int:
        return self.train.threads or cores.available()

    def files_checksum(self) -> str:
        return self.dataset.files_checksum()
