"""A network and its training, as a scikit-learn classifier."""

import contextlib
import pickle
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin

from labrun import cores
from labrun.data.cache import replacing
from labrun.models.networks.config import Device, Network, Training
from labrun.models.networks.devices import choose_device, repeatable
from labrun.models.networks.feed import Augment, Feed
from labrun.models.networks.loop import Trainer, logits_of

SECONDS_BETWEEN_CHECKPOINTS = 2.0


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """Classifies pictures given as an array by picture, row, column and colour, from 0 to 1."""

    def __init__(
        self, network: Network, training: Training, device: Device = "auto", random_state: int = 0
    ) -> None:
        self.network = network
        self.training = training
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: np.ndarray,
        y: Any,
        *,
        rows: np.ndarray | None = None,
        validation_rows: np.ndarray | None = None,
        checkpoint: Path | None = None,
        on_epoch: Callable[[int, Mapping[str, float]], None] = lambda epoch, metrics: None,
    ) -> Self:
        """Train on `rows` of X, or on all of it, going on from `checkpoint` if that exists."""
        X = np.asarray(X, np.float32)
        self.classes_, classes = np.unique(y, return_inverse=True)
        device = choose_device(self.device)
        rows = np.arange(len(X)) if rows is None else rows
        with self.repeatably():
            train = Feed(X, classes, rows, device, _augmentation(self.training.augment))
            validation = (
                None if validation_rows is None else Feed(X, classes, validation_rows, device)
            )
            module = self.network.build(X.shape[1], len(self.classes_))
            trainer = Trainer(module, self.training, device, self.random_state)
            if checkpoint:
                _resume(trainer, checkpoint)
            self.resumed_after_ = len(trainer.history)
            for epoch, metrics in enumerate(trainer.history, start=1):
                on_epoch(epoch, metrics)
            saved = time.monotonic()
            for metrics in trainer.epochs(train, validation):
                if checkpoint and time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    with contextlib.suppress(OSError, RuntimeError), replacing(checkpoint) as draft:
                        torch.save(trainer.state(), draft)  # a full cache must not stop training
                    saved = time.monotonic()
                on_epoch(len(trainer.history), metrics)
        self.module_, self.history_ = trainer.network, trainer.history
        return self

    def predict_proba(self, X: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        with self.repeatably():
            return probabilities(self.module_, X, rows)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def repeatably(self) -> contextlib.AbstractContextManager[None]:
        return repeatable(self.random_state, self.training.threads or cores.available())


def probabilities(
    module: torch.nn.Module, pixels: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    rows = np.arange(len(pixels)) if rows is None else rows
    feed = Feed(
        np.asarray(pixels, np.float32),
        np.zeros(len(pixels)),
        rows,
        next(module.parameters()).device,
    )
    return logits_of(module, feed)[0].double().softmax(dim=1).cpu().numpy()


def _resume(trainer: Trainer, checkpoint: Path) -> None:
    try:
        state = torch.load(checkpoint, "cpu", weights_only=True)
    except (OSError, RuntimeError, EOFError, pickle.UnpicklingError):
        return  # there is none, or it is damaged: start afresh
    trainer.restore(state)


def _augmentation(names: list[Any]) -> Augment | None:
    if not names:
        return None
    from torchvision.transforms import InterpolationMode, v2

    smooth = InterpolationMode.BILINEAR
    available = {
        "flip": v2.RandomHorizontalFlip(),
        "shift": v2.RandomAffine(0, translate=(0.1, 0.1)),
        "rotate": v2.RandomRotation(12, smooth),
        "colour": v2.ColorJitter(0.2, 0.2, 0.2),
    }
    return v2.Compose([available[name] for name in names])
