"""The image models of the `model` config group, and the `train` settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from labrun.errors import ConfigError
from labrun.schema import Count, Fraction, NonNegative, Positive

if TYPE_CHECKING:
    from torch import nn

    from labrun.models.networks.transfer import Backbone

Device = Literal["auto", "cpu", "cuda", "mps"]


@dataclass(frozen=True)
class Training:
    epochs: Count
    batch_size: Count
    optimizer: Literal["sgd", "adam", "adamw"]
    lr: Positive
    momentum: Annotated[float, Meta(ge=0, lt=1, description="a number from 0 to below 1")]
    weight_decay: NonNegative
    schedule: Literal["constant", "cosine", "linear"]
    patience: Count | None
    validation_size: Fraction
    precision: Literal["auto", "float32", "bfloat16"]
    augment: list[Literal["flip", "flip_vertical", "shift", "rotate", "colour"]]
    threads: Count | None
    balance_classes: bool = False
    compile: bool = False


@dataclass(frozen=True)
class Network(ABC):
    @abstractmethod
    def build(self, size: int, n_classes: int) -> nn.Module:
        """Return a module from square RGB pictures to logits, or to one number."""

    def check(self, size: int, batch_size: int) -> None:  # noqa: B027
        """Raise a ConfigError if the network cannot train on such pictures."""


@dataclass(frozen=True)
class ConvNet(Network):
    channels: list[Count]
    kernel_size: Count
    hidden: Count

    def final_side(self, size: int) -> int:
        for _ in self.channels:
            size = (size - self.kernel_size + 1) // 2
        return size

    def check(self, size: int, batch_size: int) -> None:
        if self.final_side(size) < 1:
            needed = 2 ** len(self.channels) * self.kernel_size - self.kernel_size + 1
            raise ConfigError(f"These convolutions need prepare.size={needed} or more, not {size}.")

    def build(self, size: int, n_classes: int) -> nn.Module:
        from labrun.models.networks.convnet import convnet

        return convnet(
            self.channels, self.kernel_size, self.final_side(size), self.hidden, n_classes
        )


@dataclass(frozen=True)
class ResNet18(Network):
    def check(self, size: int, batch_size: int) -> None:
        if size <= 32 and batch_size == 1:
            raise ConfigError(
                "At this size, resnet18's batch norm needs train.batch_size=2 or more."
            )

    def build(self, size: int, n_classes: int) -> nn.Module:
        from torchvision.models import resnet18

        return resnet18(num_classes=n_classes)


@dataclass(frozen=True)
class TimmArchitecture(Network):
    """All of a pretrained network but its weights, so that it builds offline. Runs store this."""

    name: str
    arguments: dict[str, Any]
    mean: list[float]
    std: list[float]
    standardize: bool

    def build(self, size: int, n_classes: int) -> nn.Module:
        import timm

        from labrun.models.networks.transfer import with_new_head

        network = timm.create_model(self.name, **self.arguments)
        return with_new_head(self.backbone(network, size), n_classes)

    def backbone(self, network: Any, size: int) -> Backbone:
        from labrun.models.networks.transfer import Backbone

        try:
            return Backbone(network, size, self.mean, self.std, self.standardize)
        except (AssertionError, RuntimeError) as error:
            raise ConfigError(
                f"{self.name} cannot take RGB pictures at prepare.size={size}: {error}"
            ) from error


@dataclass(frozen=True)
class Pretrained(Network):
    name: str
    finetune: bool = False
    standardize: bool = False

    def load(self, size: int | None) -> tuple[TimmArchitecture, Backbone, int]:
        """Also return the pictures' size, which by default is the network's own."""
        from labrun.models.networks.weights import load_pretrained

        network, arguments = load_pretrained(self.name, size)
        expected = network.pretrained_cfg
        mean, std = [*expected["mean"]], [*expected["std"]]
        stored = TimmArchitecture(expected["architecture"], arguments, mean, std, self.standardize)
        size = size or expected["input_size"][-1]
        return stored, stored.backbone(network, size), size

    def build(self, size: int, n_classes: int) -> nn.Module:
        from labrun.models.networks.transfer import with_new_head

        return with_new_head(self.load(size)[1], n_classes)
