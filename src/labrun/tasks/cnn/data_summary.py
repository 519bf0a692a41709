"""What a run says about its pictures: their labels, their split, their groups and copies."""

import numpy as np
import pandas as pd

from labrun.data.folds import Part
from labrun.data.samples import Rejection
from labrun.data.splits import Given, Holdout
from labrun.result import Result, Section
from labrun.tasks.cnn.experiment import Experiment
from labrun.tasks.sections.data import add_data

_MOST_CLASSES_PRINTED = 30


def add_labels_and_split(result: Result, experiment: Experiment) -> None:
    collection, images, split = experiment.collection, experiment.images, experiment.split
    quantity, labels = collection.quantity, pd.Series(experiment.labels)
    names = [picture.name for picture in images.pictures]
    table = pd.DataFrame({"image": names, "measured" if quantity else "class": labels})
    section = Section("Labels and split" if quantity else "Classes and split")
    if quantity:
        lines = [f"{quantity.label} is a number, from {labels.min():.4g} to {labels.max():.4g}."]
    else:
        counts = table["class"].value_counts().sort_index()
        listed = [f"{name} ({count:,})" for name, count in counts[:_MOST_CLASSES_PRINTED].items()]
        ending = ", …" if len(counts) > len(listed) else "."
        lines = [f"{len(counts)} classes: {', '.join(listed)}{ending}"]
        section.tables["Pictures of each class"] = counts.rename("pictures").reset_index()
    if named := sorted({picture.group for picture in images.pictures} - {""}):
        lines.append(f"{len(named):,} groups, such as {named[0]}, each stay on one side.")

    copies = pd.Series(images.copies)
    if (repeated := copies.duplicated(keep=False)).any():
        originals = table.image.groupby(copies).transform("first")
        result.tables["copies.csv"] = table.assign(copy_of=originals)[repeated]

    result.tags["split"] = type(split).__name__.lower()
    twin = "a copy or the group" if named else "a copy"
    left_out: list[Rejection] = []
    if isinstance(split, Given):
        parts = images.rows.given()
        lines.append(_describe_given(parts, tests_val="test" not in np.asarray(images.rows.parts)))
        unused = np.setdiff1d(table.index, np.concatenate([*parts.values()]))
        reason = f"{twin} of it is held out"
        left_out = [(images.pictures[row].number, table.image[row], reason) for row in unused]
    elif isinstance(split, Holdout):
        lines.append(f"Split: holdout, with {split.test_size:.0%} drawn at random for testing.")
    if left_out:
        result.notes.append(
            f"Left out of training and validation, because {twin} is held out: {len(left_out):,} "
            f"of the pictures. See {'rejected_rows' if named else 'copies'}.csv."
        )
    elif repeated.any():
        result.notes.append(
            f"Repeated pictures: {copies.duplicated().sum():,}. Each stays on the same side of the "
            "split as its twin. See copies.csv."
        )

    result.asides += lines
    section.text = " ".join(lines)
    result.sections.append(section)
    rejections = [*images.rejections, *left_out]
    usable = len(collection.pictures) + len(collection.rejections) - len(rejections)
    add_data(result, usable, len(table) - len(left_out), rejections, "pictures")


def _describe_given(parts: dict[Part, np.ndarray], tests_val: bool) -> str:
    sizes = ", ".join(f"{part} {len(rows):,}" for part, rows in parts.items() if len(rows))
    remark = (
        " There are no labelled test pictures, so the val folder is tested." if tests_val else ""
    )
    return f"Split: given ({sizes}).{remark}"
