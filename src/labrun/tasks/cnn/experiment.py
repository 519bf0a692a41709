"""A config with its pictures, its split, and any pretrained network and features loaded."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from labrun.data.images.collection import ImageCollection
from labrun.data.images.prepared import PreparedImages, prepare_images
from labrun.data.splits import Given, Split
from labrun.errors import DataError
from labrun.models.networks.config import Pretrained
from labrun.models.networks.devices import choose_device
from labrun.models.networks.fitting import Runtime
from labrun.models.networks.transfer import Backbone
from labrun.progress import Progress
from labrun.tasks.cnn.config import ImageConfig
from labrun.tasks.cnn.features import extract_features, weights_checksum


@dataclass(frozen=True)
class Experiment:
    """In `config`, a pretrained model is resolved and the size is known. `split` is not `auto`."""

    config: ImageConfig
    collection: ImageCollection
    images: PreparedImages
    split: Split
    runtime: Runtime
    device_note: str
    progress: Progress
    backbone: Backbone | None
    weights_checksum: str
    is_frozen: bool

    @classmethod
    def load(cls, config: ImageConfig, progress: Progress) -> Self:
        device, note = choose_device(config.device)  # a missing GPU is reported before the work
        with progress.stage("data"):
            collection = config.dataset.images()
        backbone, weights, is_frozen = None, "", False
        if isinstance(config.model, Pretrained):
            is_frozen = not config.model.finetune
            with progress.stage("network"):
                architecture, backbone, size = config.model.load(config.prepare.size)
                weights = weights_checksum(backbone)
            config = replace(config, model=architecture, prepare=replace(config.prepare, size=size))
        chosen = collection.draw(config.dataset.n_rows, config.seed)
        with progress.stage("prepare", len(chosen.pictures)):
            images = prepare_images(chosen, config.prepare, progress.advance, not is_frozen)
        _check_labels(images, collection)
        split = config.split.resolved(images.rows)
        if isinstance(split, Given) and not collection.quantity:
            _check_parts(collection)
        runtime = Runtime(config.train, device, config.seed)
        return cls(
            config, collection, images, split, runtime, note, progress, backbone, weights, is_frozen
        )

    @cached_property
    def labels(self) -> np.ndarray:
        kind = float if self.collection.quantity else object
        return np.array([picture.label for picture in self.images.pictures], kind)

    @cached_property
    def features(self) -> np.ndarray:
        assert self.backbone
        key, progress = (self.config.model, self.weights_checksum), self.progress
        with progress.stage("features", len(self.images.pictures)):
            return extract_features(self.backbone, key, self.images, self.runtime, progress.advance)


def _check_labels(images: PreparedImages, collection: ImageCollection) -> None:
    found = sorted({str(picture.label) for picture in images.pictures})
    if len(found) > 1:
        return
    unread = "".join(f" {name}: {reason}." for _, name, reason in images.rejections[:3])
    if quantity := collection.quantity:
        raise DataError(f"{quantity.name} needs two values or more, and has {found}.{unread}")
    raise DataError(
        f"A classifier needs pictures of two classes, and found {found}. Use a sub-folder a "
        f"class, names such as cat-1.png and dog-1.png, or dataset.labels=TABLE.{unread}"
    )


def _check_parts(collection: ImageCollection) -> None:
    trained = {str(picture.label) for picture in collection.pictures if picture.part == "train"}
    stranger = next((p for p in collection.pictures if p.label not in trained), None)
    if trained and stranger:
        raise DataError(
            f"{stranger.name} is of the class {stranger.label}, but the training pictures' classes "
            f"are {', '.join(sorted(trained))}. Name the classes alike in every part, or add "
            "split=holdout to pool the parts."
        )
