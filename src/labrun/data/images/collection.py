"""Labelled pictures, before they are decoded and prepared."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from labrun.data.folds import Part, Rows
from labrun.data.samples import Rejection, drawn
from labrun.data.source import Source


@dataclass(frozen=True)
class Picture:
    """`content` is a file, or its pixels in 8 bits or from 0 to 1. `checksum` is that of it."""

    number: int
    name: str
    label: str | float
    part: Part
    content: Path | np.ndarray
    checksum: str
    group: str = ""
    """Pictures of one group, such as a specimen, stay on one side of a split."""


@dataclass(frozen=True)
class Quantity:
    name: str
    unit: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name


@dataclass(frozen=True)
class ImageCollection:
    title: str
    source: Source
    pictures: list[Picture]
    rejections: tuple[Rejection, ...] = ()
    quantity: Quantity | None = None
    """What the labels measure, if they are numbers and not classes."""

    def draw(self, count: int | None, seed: int) -> Self:
        if count is None:
            return self
        positions = drawn(len(self.pictures), count, seed, "dataset.n_rows")
        return replace(self, pictures=[self.pictures[position] for position in positions])


def rows_of(pictures: list[Picture], copies: np.ndarray, classes: np.ndarray | None) -> Rows:
    """Return rows to split, in which a picture stays with its group and with its copies."""
    parts, count = np.array([picture.part for picture in pictures]), len(pictures)
    named = pd.factorize(pd.Series([picture.group or None for picture in pictures]))[0]
    if not (known := named >= 0).any():
        return Rows(copies, classes, parts=parts)
    ends = copies[known], count + named[known]
    links = coo_array((np.ones(known.sum()), ends), (2 * count, 2 * count))
    groups = pd.factorize(connected_components(links)[1][copies])[0]
    return Rows(groups, classes, groups, parts=parts)


def pictures_of_arrays(
    arrays: np.ndarray, labels: Sequence[object], part: Part = "train", first_number: int = 0
) -> list[Picture]:
    return [
        Picture(number, f"#{number}", str(label), part, array, array_checksum(array))
        for number, (array, label) in enumerate(zip(arrays, labels, strict=True), first_number)
    ]


def array_checksum(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes() + repr((array.shape, array.dtype)).encode()).hexdigest()
