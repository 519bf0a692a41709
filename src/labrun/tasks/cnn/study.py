"""Train, test and explain a network that predicts a picture's class or number."""

import math

import numpy as np
import pandas as pd

from labrun.data.folds import Fold
from labrun.explain import maps
from labrun.figures.training import curves
from labrun.models.networks import devices
from labrun.models.networks.stored import ImagePredictor, PretrainedPredictor, Regression
from labrun.models.networks.transfer import TransferNetwork
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.tasks.cnn import training
from labrun.tasks.cnn.config import UNUSED_WHEN_FROZEN, ImageConfig
from labrun.tasks.cnn.data_summary import add_labels_and_split
from labrun.tasks.cnn.experiment import Experiment
from labrun.tasks.cnn.gallery import add_pictures
from labrun.tasks.cnn.training import Trained
from labrun.tasks.sections.classification import add_classification
from labrun.tasks.sections.regression import add_regression


def study(config: ImageConfig, progress: Progress) -> Result:
    experiment = Experiment.load(config, progress)
    collection, images = experiment.collection, experiment.images
    folds = experiment.split.folds(images.rows, config.seed)
    tested = []
    explained: dict[int, np.ndarray] = {}
    for number, fold in enumerate(folds, start=1):
        trained = training.train(experiment, fold.train, f"fold{number}/" if len(folds) > 1 else "")
        tested.append(training.predictions(experiment, trained, fold))
        if config.shap.enabled:
            count = math.ceil(config.shap.sample_rows / len(folds))
            explained |= _explain(experiment, trained, fold, count, number * count)
    if len(folds) > 1:
        trained = training.train(experiment, images.rows.whole().train)
    training.remove_checkpoints(experiment)

    result = Result(collection.title, source=collection.source)
    result.model = _predictor(experiment, trained)
    if quantity := collection.quantity:
        add_regression(result, tested, quantity.label, quantity.unit)
    else:
        add_classification(result, tested, "pictures", not folds[0].holds_nothing_out)
    add_pictures(result, images, np.concatenate([fold.test for fold in folds]), explained)
    _add_training(result, experiment, trained)
    add_labels_and_split(result, experiment)
    return result


def _predictor(experiment: Experiment, trained: Trained) -> ImagePredictor:
    config, images, regression = experiment.config, experiment.images, None
    if trained.calibration:
        margin = float(trained.calibration.half_width(np.ones(1))[0])
        regression = Regression(trained.centre, trained.spread, margin)
    module = trained.module.cpu()
    kind = PretrainedPredictor if experiment.backbone else ImagePredictor
    return kind(config.model, config.prepare, images.class_names, module, images.ranges, regression)


def _explain(
    experiment: Experiment, trained: Trained, fold: Fold, count: int, first_class: int
) -> dict[int, np.ndarray]:
    config, pixels, module = experiment.config, experiment.images.pixels, trained.module
    rng = np.random.default_rng(config.seed)
    shuffled = rng.permutation(fold.test)
    if (classes := experiment.images.rows.classes) is not None:
        # The classes take turns, or a common one would fill the sheet.
        place = pd.Series((classes[shuffled] - first_class) % (classes.max() + 1))
        shuffled = shuffled[np.lexsort((place, place.groupby(place).cumcount()))]
    chosen = np.sort(shuffled[:count])
    background = rng.permutation(fold.train)[: config.shap.background_rows]
    with experiment.progress.stage("shap"), experiment.runtime.active():
        if isinstance(module, TransferNetwork):
            others = None if experiment.is_frozen else pixels[background]
            values = maps.head_maps(module, pixels[chosen], others)
        else:
            values = maps.attribution_maps(module, pixels[chosen], pixels[background], config.seed)
    return dict(zip(chosen.tolist(), values * np.float32(trained.spread), strict=True))


def _add_training(result: Result, experiment: Experiment, trained: Trained) -> None:
    settings, device = experiment.config.train, experiment.runtime.device
    bfloat16 = devices.uses_bfloat16(settings.precision, device, settings.batch_size)
    if experiment.is_frozen:
        bfloat16 = settings.precision == "bfloat16"
    result.tags |= {
        "device": device.type,
        "device.name": devices.device_name(device, experiment.runtime.threads),
        "precision": "bfloat16" if bfloat16 else "float32",
    }
    result.notes += filter(None, [experiment.device_note])
    if experiment.weights_checksum:
        result.tags["weights.sha256"] = experiment.weights_checksum
    if trained.resumed_after:
        result.tags["resumed_after_epoch"] = str(trained.resumed_after)
    side = experiment.config.prepare.side
    section = Section("Training")
    section.numbers = {
        "Parameters": f"{sum(weights.numel() for weights in trained.module.parameters()):,}",
        "Picture size": f"{side} × {side}",
        "Device": f"{device.type}, {result.tags['precision']}",
    }
    result.sections.append(section)
    if experiment.is_frozen:
        section.text = (
            "The pretrained network was frozen, and a linear head fitted to its features."
        )
        result.unused_settings.update(UNUSED_WHEN_FROZEN)
        return
    history = pd.DataFrame(trained.history)
    section.numbers["Epochs"] = str(len(history))
    if settings.patience:
        section.numbers["Epoch kept"] = str(history["val/loss"].argmin() + 1)
    for name in ("accuracy", "loss"):
        keys = {"training": f"train/{name}", "validation": f"val/{name}"}
        if series := {part: history[key].tolist() for part, key in keys.items() if key in history}:
            section.charts[f"{name}.png"] = curves(series, name.capitalize())
