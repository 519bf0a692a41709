"""The notebook's convolutional network."""

import itertools

import torch
from torch import nn


class FlattenByPixel(nn.Module):
    """Flattens in Keras's order, which costs no copy when channels come last in memory."""

    def forward(self, maps: torch.Tensor) -> torch.Tensor:
        return maps.permute(0, 2, 3, 1).flatten(1)


def convnet(
    channels: list[int], kernel_size: int, final_side: int, hidden: int, n_classes: int
) -> nn.Sequential:
    widths = [3, *channels]
    network = nn.Sequential()
    for before, after in itertools.pairwise(widths):
        # Pooling commutes with ReLU, and leaves it a quarter of the work.
        network.extend([nn.Conv2d(before, after, kernel_size), nn.MaxPool2d(2), nn.ReLU()])
    network.extend(
        [
            FlattenByPixel(),
            nn.Linear(widths[-1] * final_side**2, hidden),
            nn.ReLU(),
            nn.Linear(hidden, n_classes),  # the softmax is part of the loss
        ]
    )
    for layer in network:
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)  # Keras's defaults
            nn.init.zeros_(layer.bias)
    return network
