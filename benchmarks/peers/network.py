"""The notebook's network and a plain loop for it."""

import torch
from torch import nn


def plain_network():
    return nn.Sequential(
        nn.Conv2d(3, 32, 5), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(32, 64, 5), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(5184, 1000), nn.ReLU(), nn.Linear(1000, 2),
    )  # fmt: skip


def train_epoch(network, pictures, classes):
    """Take a step for each picture, and return the last loss."""
    optimizer = torch.optim.SGD(network.parameters(), lr=0.01)
    for row in torch.randperm(len(pictures)).tolist():
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(network(pictures[row : row + 1]), classes[row : row + 1])
        loss.backward()
        optimizer.step()
    return loss.item()
