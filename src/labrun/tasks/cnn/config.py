"""The config of the image task."""

import importlib.util
from dataclasses import dataclass

from labrun.data.images.config import Preparation
from labrun.data.images.datasets import ImageDataset
from labrun.data.splits import Split
from labrun.errors import ConfigError, SetupError
from labrun.explain.config import Sampling
from labrun.models.networks.config import Device, Network, Pretrained, Training
from labrun.schema import Seed

_OF_EPOCHS = "epochs", "optimizer", "lr", "momentum", "weight_decay", "schedule", "patience"
UNUSED_WHEN_FROZEN = tuple(f"train.{key}" for key in (*_OF_EPOCHS, "augment", "compile"))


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
        is_pretrained = isinstance(self.model, Pretrained)
        if self.prepare.size:
            self.model.check(self.prepare.size, self.train.batch_size)
        elif not is_pretrained:
            raise ConfigError("prepare.size needs a number: only model=pretrained has its own.")
        needed = "torch", "torchvision", "skimage", *["timm"] * is_pretrained
        if missing := [name for name in needed if not importlib.util.find_spec(name)]:
            raise SetupError(
                f"task=cnn needs PyTorch and its companions, and {missing[0]} is missing: "
                'install labrun\'s extra, as in pip install ".[torch]".'
            )
