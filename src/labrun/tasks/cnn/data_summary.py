"""What a run says about its pictures: their classes, their split and their copies."""

import numpy as np
import pandas as pd

from labrun.data.folds import Part
from labrun.data.samples import Rejection
from labrun.data.splits import Given, Holdout
from labrun.result import Result, Section
from labrun.tasks.cnn.training import Experiment
from labrun.tasks.sections.data import add_data

_MOST_CLASSES_PRINTED = 30


def add_classes_and_split(result: Result, experiment: Experiment) -> None:
    collection, images, split = experiment.collection, experiment.images, experiment.split
    table = pd.DataFrame(
        {"image": [picture.name for picture in images.pictures], "class": experiment.labels}
    )
    counts = table["class"].value_counts().sort_index()
    listed = [f"{name} ({count:,})" for name, count in counts.head(_MOST_CLASSES_PRINTED).items()]
    ending = ", …" if len(counts) > len(listed) else "."
    lines = [f"{len(counts)} classes: {', '.join(listed)}{ending}"]

    groups = pd.Series(images.rows.groups)
    if (repeated := groups.duplicated(keep=False)).any():
        originals = table.image.groupby(groups).transform("first")
        result.tables["copies.csv"] = table.assign(copy_of=originals)[repeated]

    result.tags["split"] = type(split).__name__.lower()
    left_out: list[Rejection] = []
    if isinstance(split, Given):
        parts = images.rows.given()
        lines.append(_describe_given(parts, tests_val="test" not in np.asarray(images.rows.parts)))
        unused = np.setdiff1d(groups.index, np.concatenate([*parts.values()]))
        reason = "a copy of it is held out"
        left_out = [(images.pictures[row].number, table.image[row], reason) for row in unused]
    elif isinstance(split, Holdout):
        lines.append(f"Split: holdout, with {split.test_size:.0%} drawn at random for testing.")
    if left_out:
        result.notes.append(
            f"Left out of training and validation, because a copy is held out: {len(left_out):,} "
            "of the pictures. See copies.csv."
        )
    elif repeated.any():
        result.notes.append(
            f"Repeated pictures: {groups.duplicated().sum():,}. Each stays on the same side of the "
            "split as its twin. See copies.csv."
        )

    result.asides += lines
    tables = {"Pictures of each class": counts.rename("pictures").reset_index()}
    result.sections.append(Section("Classes and split", " ".join(lines), tables=tables))
    rejections = [*images.rejections, *left_out]
    usable = len(collection.pictures) + len(collection.rejections) - len(rejections)
    add_data(result, usable, len(table) - len(left_out), rejections, "pictures")


def _describe_given(parts: dict[Part, np.ndarray], tests_val: bool) -> str:
    sizes = ", ".join(f"{part} {len(rows):,}" for part, rows in parts.items() if len(rows))
    remark = (
        " There are no labelled test pictures, so the val folder is tested." if tests_val else ""
    )
    return f"Split: given ({sizes}).{remark}"
