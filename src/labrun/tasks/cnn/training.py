"""Training a network on some of the pictures, and testing it on others."""

import copy
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax

from labrun import cores
from labrun.data.cache import cache_folder
from labrun.data.folds import Fold
from labrun.data.source import digest
from labrun.errors import DataError
from labrun.models.intervals import Calibration
from labrun.models.networks import fitting
from labrun.models.networks.loop import scores_of
from labrun.models.networks.ridge import fit_head
from labrun.models.networks.transfer import TransferNetwork
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.cnn.config import ImageConfig
from labrun.tasks.cnn.experiment import Experiment
from labrun.tasks.sections.scores import FoldPredictions
from labrun.user_code import code_checksum


@dataclass(frozen=True)
class Trained:
    """A number is learned as `(label - centre) / spread`."""

    module: torch.nn.Module
    history: list[dict[str, float]] = field(default_factory=list)
    resumed_after: int = 0
    centre: float = 0
    spread: float = 1
    calibration: Calibration | None = None


def train(
    experiment: Experiment, rows: np.ndarray, prefix: str = "", tuning: bool = False
) -> Trained:
    """Train a network, and report its epochs under the prefix."""
    config, images, labels = experiment.config, experiment.images, experiment.labels
    validation = experiment.split.validation_rows(images.rows)
    # A frozen network has no epochs to stop, and its head knows its own held-out errors.
    watches = not experiment.is_frozen and (config.train.patience or experiment.collection.quantity)
    if validation is None and (tuning or watches):
        inner = images.rows.take(rows).hold_out(config.train.validation_size, True, config.seed)
        rows, validation = rows[inner.train], rows[inner.test]
    learn = _fit_frozen if experiment.is_frozen else _fit_by_epochs
    if images.rows.classes is not None:
        return learn(experiment, images.rows.classes, rows, validation, prefix)[0]

    centre, spread = float(labels[rows].mean()), float(labels[rows].std()) or 1.0
    targets = (labels - centre) / spread
    trained, errors = learn(experiment, targets, rows, validation, prefix)
    calibration = Calibration.of(errors * spread, np.ones(len(errors)))
    return replace(trained, centre=centre, spread=spread, calibration=calibration)


def _fit_frozen(
    experiment: Experiment,
    targets: np.ndarray,
    rows: np.ndarray,
    validation: np.ndarray | None,
    prefix: str,
) -> tuple[Trained, np.ndarray]:
    """Return the network, and the errors of its first output on pictures that it has not seen."""
    backbone, features = experiment.backbone, experiment.features
    groups, balance = experiment.images.rows.groups[rows], experiment.config.train.balance_classes
    assert backbone
    if len(set(groups)) < 2:
        raise DataError("The training pictures are all copies, or of one group. Add more.")
    with experiment.progress.stage("fit"), experiment.runtime.active(), cores.one_blas_thread():
        head, held_out = fit_head(
            features[rows], backbone.widths, targets[rows], groups, _n_outputs(experiment), balance
        )
    trained = Trained(TransferNetwork(backbone, head.to(experiment.runtime.device)).eval())
    if validation is not None:
        answers = torch.from_numpy(_outputs(experiment, trained, validation))
        trained.history.append(scores_of(answers, torch.from_numpy(targets[validation]), "val"))
        experiment.progress.step(1, {prefix + k: v for k, v in trained.history[0].items()})
    return trained, held_out[:, 0] - targets[rows]


def _fit_by_epochs(
    experiment: Experiment,
    targets: np.ndarray,
    rows: np.ndarray,
    validation: np.ndarray | None,
    prefix: str,
) -> tuple[Trained, np.ndarray]:
    config, progress, pixels = experiment.config, experiment.progress, experiment.images.pixels
    assert isinstance(pixels, np.ndarray)
    # A random head's first gradients would undo what the backbone has learned.
    start = experiment.backbone and _fit_frozen(experiment, targets, rows, None, prefix)[0].module

    def build() -> torch.nn.Module:
        return copy.deepcopy(start) or config.model.build(pixels.shape[1], _n_outputs(experiment))

    def on_epoch(epoch: int, metrics: Mapping[str, float]) -> None:
        progress.step(epoch, {prefix + key: value for key, value in metrics.items()})
        progress.advance()

    # A class that was typed into a notebook has no file in which a change would show.
    resumable = "__file__" in vars(sys.modules[type(config.model).__module__])
    checkpoint = (
        _checkpoints(experiment) / f"{digest(rows.tolist())[:16]}.pt" if resumable else None
    )
    with progress.stage("fit", config.train.epochs):
        trainer = experiment.runtime.fit(
            build, pixels, targets, rows, validation, checkpoint, on_epoch
        )
    trained = Trained(trainer.network, trainer.history, trainer.resumed_after)
    if validation is None or not experiment.collection.quantity:
        return trained, np.empty(0)
    return trained, _outputs(experiment, trained, validation)[:, 0] - targets[validation]


def predictions(experiment: Experiment, trained: Trained, fold: Fold) -> FoldPredictions:
    images, labels = experiment.images, experiment.labels
    names = pd.Series([images.pictures[row].name for row in fold.test], name="image")
    outputs = _outputs(experiment, trained, fold.test)
    measured, trained_on = labels[fold.test], labels[fold.train]
    if trained.calibration:
        predicted = trained.centre + trained.spread * outputs[:, 0]
        ones = np.ones(len(names))
        return FoldPredictions(
            names, measured, predicted, trained_on, scale=ones, calibration=trained.calibration
        )
    chances = pd.DataFrame(softmax(outputs, axis=1), columns=images.class_names)
    return FoldPredictions(names, measured, chances.idxmax(axis=1).to_numpy(), trained_on, chances)


def validate(config: ImageConfig, progress: Progress) -> Result:
    """Train on the training pictures, and score on the validation pictures."""
    experiment = Experiment.load(config, progress)
    (outer,) = experiment.split.folds(experiment.images.rows, config.seed)
    try:
        history = train(experiment, outer.train, tuning=True).history
    finally:
        remove_checkpoints(experiment)
    losses = [epoch["val/loss"] for epoch in history]
    metrics = {"val/loss": min(losses) if config.train.patience else losses[-1]}
    return Result(experiment.collection.title, metrics, source=experiment.collection.source)


def remove_checkpoints(experiment: Experiment) -> None:
    if not experiment.is_frozen:
        shutil.rmtree(_checkpoints(experiment), ignore_errors=True)


def _checkpoints(experiment: Experiment) -> Path:
    """Return a folder for this config, data, code and machine alone."""
    config = experiment.config
    code = code_checksum(type(part).__module__ for part in (config, *vars(config).values()))
    machine = experiment.runtime.device.type, cores.available(), torch.__version__
    key = digest([config, experiment.weights_checksum, experiment.collection.source, code, machine])
    return cache_folder() / "checkpoints" / key[:32]


def _n_outputs(experiment: Experiment) -> int:
    return len(experiment.images.class_names) or 1


def _outputs(experiment: Experiment, trained: Trained, rows: np.ndarray) -> np.ndarray:
    module, pixels = trained.module, experiment.images.pixels
    with experiment.runtime.active(), torch.no_grad():
        if isinstance(pixels, np.ndarray):
            return fitting.outputs(module, pixels, rows)
        assert isinstance(module, TransferNetwork)
        features = torch.from_numpy(experiment.features[rows]).to(experiment.runtime.device)
        return module.head(features).cpu().double().numpy()
