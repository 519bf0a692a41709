"""Training a network with checkpoints and augmentation, and running it."""

import contextlib
import pickle
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from labrun import cores
from labrun.data.cache import replacing
from labrun.errors import SetupError
from labrun.models.networks import devices
from labrun.models.networks.config import Training
from labrun.models.networks.feed import Augment, Feed
from labrun.models.networks.loop import Trainer, outputs_of

SECONDS_BETWEEN_CHECKPOINTS = 2.0

OnEpoch = Callable[[int, Mapping[str, float]], None]


@dataclass(frozen=True)
class Runtime:
    """The settings, device and seed with which a network runs."""

    training: Training
    device: torch.device
    seed: int

    @property
    def threads(self) -> int:
        return self.training.threads or cores.available()

    @contextlib.contextmanager
    def active(self) -> Iterator[None]:
        try:
            with (
                devices.repeatable(self.seed, self.threads),
                devices.explaining_memory(self.training.batch_size),
            ):
                yield
        except RuntimeError as error:
            if not self.training.compile:
                raise
            cause = str(error).partition("\n")[0]
            raise SetupError(f"train.compile=true failed ({cause}). Try without it.") from error

    def fit(
        self,
        build: Callable[[], torch.nn.Module],
        pixels: np.ndarray,
        targets: np.ndarray,
        rows: np.ndarray,
        validation_rows: np.ndarray | None,
        checkpoint: Path | None,
        on_epoch: OnEpoch,
    ) -> Trainer:
        """Train on `rows`, going on from `checkpoint` if that exists."""
        with self.active():
            train = Feed(pixels, targets, rows, self.device, _augmentation(self.training.augment))
            validation = None
            if validation_rows is not None:
                validation = Feed(pixels, targets, validation_rows, self.device)
            trainer = Trainer(build(), self.training, self.device, self.seed)
            if checkpoint:
                _resume(trainer, checkpoint)
            for epoch, metrics in enumerate(trainer.history, start=1):
                on_epoch(epoch, metrics)
            saved = time.monotonic()
            for metrics in trainer.epochs(train, validation):
                if checkpoint and time.monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    with contextlib.suppress(OSError, RuntimeError), replacing(checkpoint) as draft:
                        torch.save(trainer.state(), draft)  # a full cache must not stop training
                    saved = time.monotonic()
                on_epoch(len(trainer.history), metrics)
        return trainer


def outputs(
    module: torch.nn.Module, pixels: np.ndarray, rows: np.ndarray | None = None
) -> np.ndarray:
    """Return the network's logits, or its one number, for each picture."""
    rows = np.arange(len(pixels)) if rows is None else rows
    feed = Feed(pixels, np.zeros(len(pixels)), rows, next(module.parameters()).device)
    return outputs_of(module, feed)[0].cpu().double().numpy()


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
        "flip_vertical": v2.RandomVerticalFlip(),
        "shift": v2.RandomAffine(0, translate=(0.1, 0.1)),
        "rotate": v2.RandomRotation(12, smooth),
        "colour": v2.ColorJitter(0.2, 0.2, 0.2),
    }
    return v2.Compose([available[name] for name in names])
