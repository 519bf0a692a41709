"""Loading the pictures, and training a network on some of them."""

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch

from labrun import cores
from labrun.data.cache import cache_folder
from labrun.data.folds import Fold
from labrun.data.images.collection import ImageCollection
from labrun.data.images.prepared import PreparedImages, prepare_images
from labrun.data.source import digest
from labrun.data.splits import Given, Split
from labrun.errors import DataError
from labrun.models.networks.classifier import NetworkClassifier
from labrun.models.networks.devices import choose_device
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.cnn.config import ImageConfig
from labrun.tasks.sections.scores import Tested
from labrun.user_code import code_checksum


@dataclass(frozen=True)
class Experiment:
    """A config with its pictures prepared. `split` is the one that runs, so never `auto`."""

    config: ImageConfig
    collection: ImageCollection
    images: PreparedImages
    split: Split
    progress: Progress

    @classmethod
    def load(cls, config: ImageConfig, progress: Progress) -> Self:
        choose_device(config.device)  # a missing GPU is reported before the work
        with progress.stage("data"):
            collection = config.dataset.images()
        chosen = collection.draw(config.dataset.n_rows, config.seed)
        with progress.stage("prepare", len(chosen.pictures)):
            images = prepare_images(chosen, config.prepare, progress.advance)
        if len(images.class_names) < 2:
            unread = "".join(f" {name}: {reason}." for _, name, reason in images.rejections[:3])
            raise DataError(
                f"A classifier needs pictures of two classes, and found {images.class_names}. "
                f"Use a sub-folder a class, or names such as cat-1.png and dog-1.png.{unread}"
            )
        split = config.split.resolved(images.rows)
        if isinstance(split, Given):
            _check_classes(collection)
        return cls(config, collection, images, split, progress)

    @property
    def labels(self) -> np.ndarray:
        return np.array([picture.label for picture in self.images.pictures], object)

    def train(self, rows: np.ndarray, prefix: str = "", tuning: bool = False) -> NetworkClassifier:
        """Train a network, and report its epochs under the prefix."""

        def on_epoch(epoch: int, metrics: Mapping[str, float]) -> None:
            self.progress.step(epoch, {prefix + key: value for key, value in metrics.items()})
            self.progress.advance()

        config, validation = self.config, self.split.validation_rows(self.images.rows)
        if validation is None and (tuning or config.train.patience):
            share = config.train.validation_size
            inner = self.images.rows.take(rows).hold_out(share, True, config.seed)
            rows, validation = rows[inner.train], rows[inner.test]
        classifier = NetworkClassifier(config.model, config.train, config.device, config.seed)
        # A class that was typed into a notebook has no file in which a change would show.
        resumable = "__file__" in vars(sys.modules[type(config.model).__module__])
        checkpoint = self._checkpoints() / f"{digest(rows.tolist())[:16]}.pt"
        with self.progress.stage("fit", config.train.epochs):
            return classifier.fit(
                self.images.pixels,
                self.labels,
                rows=rows,
                validation_rows=validation,
                checkpoint=checkpoint if resumable else None,
                on_epoch=on_epoch,
            )

    def test(self, classifier: NetworkClassifier, fold: Fold) -> Tested:
        chances, labels = classifier.predict_proba(self.images.pixels, fold.test), self.labels
        return Tested(
            pd.Series([self.images.pictures[row].name for row in fold.test], name="image"),
            labels[fold.test],
            classifier.classes_[chances.argmax(axis=1)],
            labels[fold.train],
            pd.DataFrame(chances, columns=classifier.classes_),
        )

    def remove_checkpoints(self) -> None:
        shutil.rmtree(self._checkpoints(), ignore_errors=True)

    def _checkpoints(self) -> Path:
        """Return a folder for this config, data, code and machine alone."""
        config = self.config
        code = code_checksum(type(part).__module__ for part in (config, *vars(config).values()))
        machine = choose_device(config.device), cores.available(), torch.__version__
        key = digest([config, self.collection.source, code, machine])
        return cache_folder() / "checkpoints" / key[:32]


def validate(config: ImageConfig, progress: Progress) -> Result:
    """Train on the training pictures, and score on the validation pictures."""
    experiment = Experiment.load(config, progress)
    (outer,) = experiment.split.folds(experiment.images.rows, config.seed)
    try:
        history = experiment.train(outer.train, tuning=True).history_
    finally:
        experiment.remove_checkpoints()
    losses = [epoch["val/loss"] for epoch in history]
    metrics = {"val/loss": min(losses) if config.train.patience else losses[-1]}
    return Result(experiment.collection.title, metrics, source=experiment.collection.source)


def _check_classes(collection: ImageCollection) -> None:
    trained = {picture.label for picture in collection.pictures if picture.part == "train"}
    stranger = next((p for p in collection.pictures if p.label not in trained), None)
    if trained and stranger:
        raise DataError(
            f"{stranger.name} is of the class {stranger.label}, but the training pictures' classes "
            f"are {', '.join(sorted(trained))}. Name the classes alike in every part, or add "
            "split=holdout to pool the parts."
        )
