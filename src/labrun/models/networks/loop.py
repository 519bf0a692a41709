"""The training loop. It and the modules that it uses need only PyTorch and NumPy."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import nn

from labrun.errors import DataError
from labrun.models.networks.devices import uses_bfloat16
from labrun.models.networks.feed import Feed

_PIXELS_PER_EVALUATION_BATCH = 300_000
_SCHEDULES = {
    "constant": lambda done: 1.0,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "linear": lambda done: 1 - done,
}


class Trainer:
    """`settings` has the fields of `config.Training`.

    An epoch's random numbers follow from the seed and the epoch's number alone, so training that
    is resumed from `state()` ends exactly where it would have.
    """

    def __init__(self, network: nn.Module, settings: Any, device: torch.device, seed: int) -> None:
        self.network = network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.history: list[dict[str, float]] = []
        self.resumed_after = 0
        self._forward: Callable[..., torch.Tensor] = self.network
        if settings.compile:
            mode = "reduce-overhead" if device.type == "cuda" else None  # CUDA graphs
            self._forward = torch.compile(self.network, mode=mode)
        self._settings = settings
        self._seed = seed
        self._optimizer = _optimizer(self.network, settings)
        self._bfloat16 = uses_bfloat16(settings.precision, device, settings.batch_size)
        self._best_weights: dict[str, torch.Tensor] = {}

    def epochs(self, train: Feed, validation: Feed | None = None) -> Iterator[dict[str, float]]:
        """Yield each new epoch's metrics. With early stopping, end on the best weights."""
        patience = self._settings.patience if validation else None
        while len(self.history) < self._settings.epochs:
            if patience and self.history and len(self.history) - self.best_epoch >= patience:
                break
            metrics = self._train_epoch(train)
            if validation:
                metrics |= scores_of(*outputs_of(self.network, validation), "val")
            self.history.append(metrics)
            if patience and self.best_epoch == len(self.history):
                self._best_weights = copy.deepcopy(self.network.state_dict())
            yield metrics
        if self._best_weights:
            self.network.load_state_dict(self._best_weights)
        self.network.eval()

    @property
    def best_epoch(self) -> int:
        return int(np.argmin([metrics["val/loss"] for metrics in self.history])) + 1

    def state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimizer": self._optimizer.state_dict(),
            "best": self._best_weights,
            "history": self.history,
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._best_weights, self.history = state["best"], state["history"]
        self.resumed_after = len(self.history)

    def steps(self, train: Feed, order: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
        """Take an epoch's steps, and return its outputs and targets. Nothing waits for the GPU."""
        self.network.train()
        weights = train.class_weights if self._settings.balance_classes else None
        seen = []
        for pictures, targets in train.batches(self._settings.batch_size, order):
            self._optimizer.zero_grad()
            with torch.autocast(train.device.type, torch.bfloat16, self._bfloat16):
                outputs = self._forward(pictures).float()
            _loss(outputs, targets, weights).backward()
            self._optimizer.step()
            seen.append((outputs.detach().clone(), targets))  # a CUDA graph reuses its outputs
        all_outputs, all_targets = zip(*seen, strict=True)
        return torch.cat(all_outputs), torch.cat(all_targets)

    def _train_epoch(self, train: Feed) -> dict[str, float]:
        settings, done = self._settings, len(self.history)
        rng = np.random.default_rng([self._seed, done])
        torch.manual_seed(int(rng.integers(2**62)))
        for group in self._optimizer.param_groups:
            group["lr"] = settings.lr * _SCHEDULES[settings.schedule](done / settings.epochs)
        metrics = scores_of(*self.steps(train, rng.permutation(len(train))), "train")
        if not math.isfinite(metrics["train/loss"]):
            raise DataError(f"The loss diverged in epoch {done + 1}. Try a lower train.lr.")
        return metrics


def _optimizer(network: nn.Module, settings: Any) -> torch.optim.Optimizer:
    shared = {"lr": settings.lr, "weight_decay": settings.weight_decay, "fused": True}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=settings.momentum, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), **shared)


def _loss(
    outputs: torch.Tensor, targets: torch.Tensor, class_weights: torch.Tensor | None = None
) -> torch.Tensor:
    if targets.is_floating_point():
        return nn.functional.mse_loss(outputs[:, 0], targets)
    if class_weights is None:
        return nn.functional.cross_entropy(outputs, targets)
    # Given the weights, cross_entropy divides by their sum, which in a small batch undoes them.
    losses = nn.functional.cross_entropy(outputs, targets, reduction="none")
    return (losses * class_weights[targets]).mean()


@torch.no_grad()
def outputs_of(network: nn.Module, feed: Feed) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the outputs, in float32, and the targets."""
    network.eval()
    size = max(_PIXELS_PER_EVALUATION_BATCH // feed.pixels_per_picture, 1)
    outputs, targets = zip(*((network(x), y) for x, y in feed.batches(size)), strict=True)
    return torch.cat(outputs), torch.cat(targets)


def scores_of(outputs: torch.Tensor, targets: torch.Tensor, part: str) -> dict[str, float]:
    scores = {f"{part}/loss": _loss(outputs, targets).item()}
    if not targets.is_floating_point():
        scores[f"{part}/accuracy"] = (outputs.argmax(dim=1) == targets).sum().item() / len(targets)
    return scores
