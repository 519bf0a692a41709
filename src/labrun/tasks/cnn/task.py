"""The image task, which `conf/task/cnn.yaml` names."""

from dataclasses import dataclass

from labrun import cores, paths
from labrun.data.source import checksum, digest
from labrun.models.networks.config import Pretrained
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task
from labrun.tasks.cnn.config import UNUSED_WHEN_FROZEN, ImageConfig


@dataclass(frozen=True)
class ImageTask(ImageConfig, Task):
    conditional_settings = UNUSED_WHEN_FROZEN

    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.cnn.study import study

        return study(self, progress)

    def validate(self, progress: Progress, n_folds: int) -> Result:
        from labrun.tasks.cnn.training import validate

        return validate(self, progress)

    def threads(self) -> int:
        """A sweep on several GPUs runs a job on each, so they divide the cores."""
        if self.train.threads or self.device in ("cpu", "mps"):
            return self.train.threads or cores.available()
        import torch

        return max(cores.available() // max(torch.cuda.device_count(), 1), 1)

    def files_checksum(self) -> str:
        pictures = self.dataset.files_checksum()
        if not isinstance(self.model, Pretrained):
            return pictures
        local = paths.absolute(self.model.name.removeprefix("local-dir:"))
        files = [file for file in (local, *sorted(local.glob("*"))) if file.is_file()]
        return digest([pictures, *map(checksum, files)])
