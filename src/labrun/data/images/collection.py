"""Labelled pictures, before they are decoded and prepared."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from labrun.data.folds import Part
from labrun.data.samples import Rejection, drawn
from labrun.data.source import Source


@dataclass(frozen=True)
class Picture:
    """`content` is a file, or its pixels in 8 bits or from 0 to 1. `checksum` is that of it."""

    number: int
    name: str
    label: str
    part: Part
    content: Path | np.ndarray
    checksum: str


@dataclass(frozen=True)
class ImageCollection:
    title: str
    source: Source
    pictures: list[Picture]
    rejections: tuple[Rejection, ...] = ()

    def draw(self, count: int | None, seed: int) -> Self:
        if count is None:
            return self
        positions = drawn(len(self.pictures), count, seed, "dataset.n_rows")
        return replace(self, pictures=[self.pictures[position] for position in positions])


def pictures_of_arrays(
    arrays: np.ndarray, labels: Sequence[object], part: Part = "train", first_number: int = 0
) -> list[Picture]:
    return [
        Picture(number, f"#{number}", str(label), part, array, array_checksum(array))
        for number, (array, label) in enumerate(zip(arrays, labels, strict=True), first_number)
    ]


def array_checksum(array: np.ndarray) -> str:
    return hashlib.sha256(array.tobytes() + repr((array.shape, array.dtype)).encode()).hexdigest()
