"""The config of the image task."""

import importlib.util
from dataclasses import dataclass

from labrun.data.images.config import Preparation
from labrun.data.images.datasets import ImageDataset
from labrun.data.splits import Split
from labrun.errors import SetupError
from labrun.explain.config import Sampling
from labrun.models.networks.config import Device, Network, Training
from labrun.schema import Seed


@dataclass(frozen=True)
class ImageConfig:
    seed: Seed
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
