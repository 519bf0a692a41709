"""Both error rates of the search for near copies, and its cost.

python -m benchmarks.near_copies NEU_FOLDER [design]

The thresholds were chosen on three NEU classes, the digits 0 to 4 and made-up pictures. Without
`design`, the other classes and scikit-image's photographs are scored.
"""

import io
import sys
import time
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageEnhance
from sklearn.datasets import load_digits

from labrun.data.images.duplicates import SIDE, join_near_copies, thumbnail

DESIGN_CLASSES = {"crazing", "inclusion", "patches"}
PHOTOGRAPHS = "astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket"


def as_jpeg(picture, quality):
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


def resized(picture, factor):
    return picture.resize([round(side * factor) for side in picture.size])


def brighter(picture, factor):
    return ImageEnhance.Brightness(picture).enhance(factor)


EDITS = {
    "JPEG 90": lambda picture: as_jpeg(picture, 90),
    "JPEG 50": lambda picture: as_jpeg(picture, 50),
    "half size": lambda picture: resized(picture, 0.5),
    "1.5x size": lambda picture: resized(picture, 1.5),
    "10% brighter": lambda picture: brighter(picture, 1.1),
    "20% brighter": lambda picture: brighter(picture, 1.2),
    "all three": lambda picture: as_jpeg(brighter(resized(picture, 0.75), 1.1), 75),
}


def data_sets(neu, design):
    files = [f for f in sorted(neu.glob("*/*.jpg")) if (f.parent.name in DESIGN_CLASSES) == design]
    yield "NEU", [Image.open(file).convert("RGB") for file in files]
    digits = load_digits()
    arrays = np.uint8(digits.images[(digits.target < 5) == design] * 255 / 16)
    yield "digits, 8 pixels", [Image.fromarray(array) for array in arrays]
    yield "digits, enlarged to 64", [resized(Image.fromarray(array), 8) for array in arrays]
    if not design:
        photographs = [getattr(skimage.data, name)() for name in PHOTOGRAPHS]
        tiles = [
            Image.fromarray(photograph[top : top + 96, left : left + 96])
            for photograph in photographs
            for top in range(0, photograph.shape[0] - 95, 96)
            for left in range(0, photograph.shape[1] - 95, 96)
        ]
        yield "tiles of photographs", tiles


def thumbnails(pictures):
    return np.stack([thumbnail(np.atleast_3d(picture) / 255) for picture in pictures])


def groups_of(small):
    return join_near_copies(np.arange(len(small)), small)


def main(neu, design):
    for name, pictures in data_sets(neu, design):
        count, originals = len(pictures), thumbnails(pictures)
        joined = count - len(set(groups_of(originals)))
        print(f"{name}: {joined} of {count} pictures joined to another")
        for edit, change in EDITS.items():
            groups = groups_of(np.concatenate([originals, thumbnails(map(change, pictures))]))
            print(f"  {edit}: {np.mean(groups[:count] != groups[count:]):.1%} of copies missed")
    for count in (5_000, 50_000):
        small = np.random.default_rng(0).integers(100, 140, (count, SIDE, SIDE, 3), np.uint8)
        small[count // 2 :] = small[: count // 2] + 10
        started = time.process_time()
        missed = len(set(groups_of(small))) - count // 2
        print(f"{count:,} pictures: {time.process_time() - started:.2f} CPU s, {missed} missed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), design=sys.argv[2:] == ["design"])
