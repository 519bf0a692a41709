"""The config of the image task."""

import importlib.util
from dataclasses import dataclass

from labrun import cores
from labrun.data.images.config import Preparation
from labrun.data.images.datasets import ImageDataset
from labrun.data.splits import Split
from labrun.errors import SetupError
from labrun.explain.config import Sampling
from labrun.models.networks.config import Device, Network, Training
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task


@dataclass(frozen=True)
class ImageTask(Task):
    dataset: ImageDataset
    prepare: Preparation
    model: Network
    train: Training
    split: Split
    shap: Sampling
    device: Device

    def __post_init__(self) -> None:
        self.model.check(self.prepare.size, self.train.batch_size)
        if not all(map(importlib.util.find_spec, ("torch", "torchvision", "skimage"))):
            raise SetupError(
                'task=cnn needs PyTorch: install labrun\'s extra, as in pip install ".[torch]".'
            )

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
