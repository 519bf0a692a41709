"""Train, test and explain an image classifier."""

import math

import numpy as np
import pandas as pd

from labrun.data.folds import Fold
from labrun.figures.chart import Chart
from labrun.figures.pictures import contact_sheet, overlaid
from labrun.figures.training import curves
from labrun.models.networks import devices
from labrun.models.networks.classifier import NetworkClassifier
from labrun.models.networks.stored import ImagePredictor
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.tasks.cnn.config import ImageConfig
from labrun.tasks.cnn.data_summary import add_classes_and_split
from labrun.tasks.cnn.training import Experiment
from labrun.tasks.sections.classification import add_classification

_MOST_ON_SHEET = 24


def study(config: ImageConfig, progress: Progress) -> Result:
    experiment = Experiment.load(config, progress)
    collection, images = experiment.collection, experiment.images
    folds = experiment.split.folds(images.rows, config.seed)
    tested = []
    maps: dict[int, np.ndarray] = {}
    for number, fold in enumerate(folds, start=1):
        classifier = experiment.train(fold.train, f"fold{number}/" if len(folds) > 1 else "")
        tested.append(experiment.test(classifier, fold))
        if config.shap.enabled:
            count = math.ceil(config.shap.sample_rows / len(folds))
            maps |= _explain(experiment, classifier, fold, count)
    if len(folds) > 1:
        classifier = experiment.train(images.rows.whole().train)
    experiment.remove_checkpoints()

    result = Result(collection.title, source=collection.source)
    classes, module = classifier.classes_.tolist(), classifier.module_.cpu()
    result.model = ImagePredictor(config.model, config.prepare, classes, module, images.ranges)
    add_classification(result, tested, "pictures", not folds[0].holds_nothing_out)
    answers = result.tables["predictions.csv"].set_axis(
        np.concatenate([fold.test for fold in folds])
    )
    _add_pictures(result, images.pixels, answers, maps)
    _add_training(result, classifier)
    add_classes_and_split(result, experiment)
    return result


def _explain(
    experiment: Experiment, classifier: NetworkClassifier, fold: Fold, count: int
) -> dict[int, np.ndarray]:
    config, pixels = experiment.config, experiment.images.pixels
    rng = np.random.default_rng(config.seed)
    chosen = np.sort(rng.permutation(fold.test)[:count])
    background = rng.permutation(fold.train)[: config.shap.background_rows]
    with experiment.progress.stage("shap"), classifier.repeatably():
        from labrun.explain.maps import attribution_maps

        maps = attribution_maps(classifier.module_, pixels[chosen], pixels[background], config.seed)
    return dict(zip(chosen.tolist(), maps, strict=True))


def _add_pictures(
    result: Result, pixels: np.ndarray, answers: pd.DataFrame, maps: dict[int, np.ndarray]
) -> None:
    answers = answers.assign(
        wrong=answers.actual != answers.predicted,
        sure=answers.filter(regex=r"^p\(").max(axis="columns"),
    )

    def sheet(rows: pd.DataFrame, pictures: np.ndarray, caption: str) -> Chart:
        lines = [
            [row.image, f"is {row.actual}", f"{row.predicted}: {row.sure:.0%}"]
            for row in rows.itertuples()
        ]
        return contact_sheet(pictures, lines, rows.wrong.to_numpy(), caption)

    shown = answers.sort_values(["wrong", "sure"], ascending=[False, True]).head(_MOST_ON_SHEET)
    caption = (
        "Test pictures with the network's answer: mistakes first, in red, then the least sure."
    )
    section = Section(
        "The test pictures",
        charts={"contact_sheet.png": sheet(shown, pixels[shown.index], caption)},
    )
    if maps:
        rows, values = answers.loc[list(maps)], np.stack(list(maps.values()))
        caption = "SHAP maps: red pixels speak for the network's answer, and blue ones against it."
        section.charts["shap/maps.png"] = sheet(rows, overlaid(pixels[rows.index], values), caption)
        index = pd.MultiIndex.from_product(
            [rows.image, *map(range, values.shape[1:])], names=["image", "row", "column"]
        )
        result.tables["shap/maps.parquet"] = pd.Series(
            values.ravel(), index, name="shap"
        ).reset_index()
    result.sections.append(section)


def _add_training(result: Result, classifier: NetworkClassifier) -> None:
    settings, device = classifier.training, devices.choose_device(classifier.device)
    bfloat16 = devices.uses_bfloat16(settings.precision, device, settings.batch_size)
    with classifier.repeatably():
        result.tags |= {
            "device": device.type,
            "device.name": devices.device_name(device),
            "precision": "bfloat16" if bfloat16 else "float32",
        }
    if classifier.resumed_after_:
        result.tags["resumed_after_epoch"] = str(classifier.resumed_after_)
    history = pd.DataFrame(classifier.history_)
    numbers = {
        "Parameters": f"{sum(weights.numel() for weights in classifier.module_.parameters()):,}",
        "Epochs": str(len(history)),
        "Device": f"{device.type}, {result.tags['precision']}",
    }
    if settings.patience:
        numbers["Epoch kept"] = str(history["val/loss"].argmin() + 1)
    parts = {"train": "training", "val": "validation"}
    charts = {
        f"{name}.png": curves(
            {
                label: history[key].tolist()
                for part, label in parts.items()
                if (key := f"{part}/{name}") in history
            },
            name.capitalize(),
        )
        for name in ("accuracy", "loss")
    }
    result.sections.append(Section("Training", numbers=numbers, charts=charts))
