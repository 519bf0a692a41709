"""Loading the pictures, and training a network on some of them."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from labrun import cores
from labrun.data.cache import cache_folder
from labrun.data.folds import Fold
from labrun.data.images.album import Album, Images, prepare_album
from labrun.data.source import digest
from labrun.errors import DataError
from labrun.models.networks.classifier import NetworkClassifier
from labrun.models.networks.devices import choose_device
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.cnn.config import ImageTask
from labrun.tasks.sections.scores import Tested


@dataclass(frozen=True)
class Workbench:
    config: ImageTask
    album: Album
    images: Images
    progress: Progress

    @classmethod
    def open(cls, config: ImageTask, progress: Progress) -> "Workbench":
        choose_device(config.device)  # a missing GPU is reported before the work
        with progress.stage("data"):
            album = config.dataset.album()
        chosen = album.draw(config.dataset.n_rows, config.seed)
        with progress.stage("prepare", len(chosen.pictures)):
            images = prepare_album(chosen, config.prepare, progress.advance)
        if len(images.class_names) < 2:
            unread = "".join(f" {name}: {reason}." for _, name, reason in images.rejections[:3])
            raise DataError(
                f"A classifier needs pictures of two classes, and found {images.class_names}. "
                f"Use a sub-folder a class, or names such as cat-1.png and dog-1.png.{unread}"
            )
        return cls(config, album, images, progress)

    @property
    def labels(self) -> np.ndarray:
        return np.array(self.images.class_names, dtype=object)[self.images.rows.classes]

    def without_validation(self, rows: np.ndarray) -> Fold:
        """Divide training rows into those to fit and those to validate on."""
        inner = self.images.rows.take(rows).hold_out(
            self.config.train.validation_size, True, self.config.seed
        )
        return Fold(rows[inner.train], rows[inner.test])

    def train(
        self, fitted: np.ndarray, validated: np.ndarray | None, prefix: str = ""
    ) -> NetworkClassifier:
        """Train a network, and report its epochs under the prefix."""

        def on_epoch(epoch: int, metrics: Mapping[str, float]) -> None:
            self.progress.step(epoch, {prefix + key: value for key, value in metrics.items()})
            self.progress.advance()

        config = self.config
        classifier = NetworkClassifier(config.model, config.train, config.device, config.seed)
        with self.progress.stage("fit", config.train.epochs):
            return classifier.fit(
                self.images.pixels,
                self.labels,
                rows=fitted,
                validation_rows=validated,
                checkpoint=self.checkpoints / f"{digest(fitted.tolist())[:16]}.pt",
                on_epoch=on_epoch,
            )

    def test(self, classifier: NetworkClassifier, fold: Fold) -> Tested:
        answers = classifier.predict_proba(self.images.pixels, fold.test)
        labels, names = self.labels, self.images.names.iloc[fold.test]
        predicted = classifier.classes_[answers.argmax(axis=1)]
        return Tested(
            names,
            labels[fold.test],
            predicted,
            labels[fold.train],
            pd.DataFrame(answers, columns=classifier.classes_),
        )

    @property
    def checkpoints(self) -> Path:
        """The folder that only the very same training would look in."""
        machine = choose_device(self.config.device), cores.available(), torch.__version__
        return (
            cache_folder() / "checkpoints" / digest([self.config, self.album.source, machine])[:32]
        )


def validate(config: ImageTask, progress: Progress) -> Result:
    """Train on part of the training pictures, and score on the rest."""
    bench = Workbench.open(config, progress)
    (outer,) = config.split.folds(bench.images.rows, config.seed)
    try:
        history = bench.train(*bench.without_validation(outer.train)).history_
    finally:
        shutil.rmtree(bench.checkpoints, ignore_errors=True)
    kept = (
        min(history, key=lambda epoch: epoch["val/loss"]) if config.train.patience else history[-1]
    )
    return Result(bench.album.title, {"val/loss": kept["val/loss"]}, source=bench.album.source)
