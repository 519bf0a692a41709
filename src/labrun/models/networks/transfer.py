"""A pretrained backbone, with a linear head on the pooled output of each of its stages."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import nn

_MOST_STAGES = 5
_MEAN_OF_PHOTOGRAPHS, _SPREAD_OF_PHOTOGRAPHS = 0.45, 0.2
_LEAST_SPREAD = 1e-4


class Backbone(nn.Module):
    """Turns pictures into features: the mean and the maximum of every stage's channels.

    Early stages see texture, which ImageNet's last stage has learned to ignore. A maximum keeps a
    small defect that a mean would dilute.
    """

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(
        self,
        network: Any,
        size: int,
        mean: Sequence[float],
        std: Sequence[float],
        standardize: bool,
    ) -> None:
        super().__init__()
        self.network, self.standardize = network, standardize
        self.register_buffer("mean", torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("std", torch.tensor(std).view(-1, 1, 1))
        self.eval().to(memory_format=torch.channels_last)
        with torch.no_grad():
            stages = self.stages(torch.zeros(1, 3, size, size))
        self.widths = [maps.shape[1] for maps in stages for _ in ("mean", "max")]

    def train(self, mode: bool = True) -> Self:
        """Batch norm keeps its statistics, which small batches would only make worse."""
        return super().train(False)

    def stages(self, pictures: torch.Tensor) -> list[torch.Tensor]:
        exposure = []
        if self.standardize:
            colour = pictures.mean(dim=(2, 3), keepdim=True)
            level = colour.mean(dim=1, keepdim=True)
            spread = pictures.std(dim=(1, 2, 3), keepdim=True).clamp(_LEAST_SPREAD)
            pictures = (pictures - level) * (_SPREAD_OF_PHOTOGRAPHS / spread) + _MEAN_OF_PHOTOGRAPHS
            # What is taken out goes to the head, in case it matters.
            exposure = [torch.cat([colour, spread.log()], dim=1)]
        maps = self.network.forward_intermediates(
            (pictures - self.mean) / self.std, intermediates_only=True
        )
        # A transformer has a dozen blocks or more, and neighbours say much the same.
        chosen = np.unique(np.linspace(0, len(maps) - 1, _MOST_STAGES).round().astype(int))
        return [*(maps[stage] for stage in chosen), *exposure]

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return pooled(self.stages(pictures))


def pooled(stages: list[torch.Tensor]) -> torch.Tensor:
    means_and_maxima = [
        (maps.mean(dim=(2, 3), dtype=torch.float32), maps.amax(dim=(2, 3))) for maps in stages
    ]
    return torch.cat([part.float() for pair in means_and_maxima for part in pair], dim=1)


class Head(nn.Module):
    """A linear layer on standardised features."""

    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, n_features: int, n_outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(n_features, n_outputs)
        self.register_buffer("centre", torch.zeros(n_features))
        self.register_buffer("scale", torch.ones(n_features))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return self.linear((features - self.centre) * self.scale)


class TransferNetwork(nn.Module):
    def __init__(self, backbone: Backbone, head: Head) -> None:
        super().__init__()
        self.backbone, self.head = backbone, head

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.head(self.backbone(pictures))


def with_new_head(backbone: Backbone, n_outputs: int) -> TransferNetwork:
    return TransferNetwork(backbone, Head(sum(backbone.widths), n_outputs))
