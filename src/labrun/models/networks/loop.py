"""The training loop. It and the modules that it uses need only PyTorch and NumPy."""

import copy
import math
from collections.abc import Iterator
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
                metrics["val/loss"], metrics["val/accuracy"] = evaluate(self.network, validation)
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

    def _train_epoch(self, train: Feed) -> dict[str, float]:
        settings, done = self._settings, len(self.history)
        rng = np.random.default_rng([self._seed, done])
        torch.manual_seed(int(rng.integers(2**62)))
        for group in self._optimizer.param_groups:
            group["lr"] = settings.lr * _SCHEDULES[settings.schedule](done / settings.epochs)
        self.network.train()
        # The totals stay on the device, so that the host waits for it only once an epoch.
        loss_sum = torch.zeros((), device=train.device)
        correct = torch.zeros((), dtype=torch.int64, device=train.device)
        for pictures, classes in train.batches(settings.batch_size, rng.permutation(len(train))):
            self._optimizer.zero_grad()
            with torch.autocast(train.device.type, torch.bfloat16, self._bfloat16):
                logits = self.network(pictures)
            loss = nn.functional.cross_entropy(logits.float(), classes)
            loss.backward()
            self._optimizer.step()
            loss_sum.add_(loss.detach(), alpha=len(classes))
            correct.add_((logits.argmax(dim=1) == classes).sum())
        mean_loss = loss_sum.item() / len(train)
        if not math.isfinite(mean_loss):
            raise DataError(f"The loss diverged in epoch {done + 1}. Try a lower train.lr.")
        return {"train/loss": mean_loss, "train/accuracy": correct.item() / len(train)}


def _optimizer(network: nn.Module, settings: Any) -> torch.optim.Optimizer:
    shared = {"lr": settings.lr, "weight_decay": settings.weight_decay, "fused": True}
    if settings.optimizer == "sgd":
        return torch.optim.SGD(network.parameters(), momentum=settings.momentum, **shared)
    adam = torch.optim.AdamW if settings.optimizer == "adamw" else torch.optim.Adam
    return adam(network.parameters(), **shared)


@torch.no_grad()
def logits_of(network: nn.Module, feed: Feed) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the logits, in float32, and the true classes."""
    network.eval()
    size = max(_PIXELS_PER_EVALUATION_BATCH // feed.pixels_per_picture, 1)
    logits, classes = zip(*((network(x), y) for x, y in feed.batches(size)), strict=True)
    return torch.cat(logits), torch.cat(classes)


def evaluate(network: nn.Module, feed: Feed) -> tuple[float, float]:
    logits, classes = logits_of(network, feed)
    correct = (logits.argmax(dim=1) == classes).sum().item()
    return nn.functional.cross_entropy(logits, classes).item(), correct / len(classes)
