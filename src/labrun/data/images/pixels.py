"""One picture: scaling its samples, and preparing it as the notebook does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import Image
from skimage import exposure, transform, util

from labrun.data.images.config import Preparation

Range = tuple[float, float]
"""The samples that stand for black and for white."""

_CAMERA_WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]


@dataclass(frozen=True)
class Raster:
    """Samples as stored, by row, column and channel: grey or RGB, and perhaps alpha."""

    samples: np.ndarray
    white_is_zero: bool = False
    premultiplied: bool = False
    stated_range: Range | None = None

    @property
    def sample_type(self) -> str:
        return self.samples.dtype.name

    def sample_range(self, shared: Mapping[str, Range]) -> Range:
        """Unless a range is stated, widen the picture's own to that of its sample type."""
        own = _own_range(self._channels()[0])
        return self.stated_range or widest(own, shared.get(self.sample_type, own))

    def on_white(self, sample_range: Range) -> np.ndarray:
        """Return one channel or three, from 0 to 1, with what is transparent blended onto white."""
        colour, alpha = self._channels()
        black, white = sample_range
        if colour.dtype == np.uint8:
            scaled = util.img_as_float(colour)  # the notebook's rounding
        else:
            scaled = (colour.astype(float) - black) / ((white - black) or 1)
            scaled = np.nan_to_num(scaled, copy=False, posinf=1, neginf=0)
        if self.white_is_zero:
            scaled = 1 - scaled
        if alpha is None:
            return scaled
        opacity = util.img_as_float(alpha) if alpha.dtype == np.uint8 else _opacity(alpha)
        return ((1 - opacity) + (scaled if self.premultiplied else opacity * scaled)).clip(0, 1)

    def _channels(self) -> tuple[np.ndarray, np.ndarray | None]:
        samples = np.atleast_3d(self.samples)
        return (samples, None) if samples.shape[2] % 2 else (samples[..., :-1], samples[..., -1:])


def widest(first: Range, second: Range) -> Range:
    return min(first[0], second[0]), max(first[1], second[1])


def _own_range(samples: np.ndarray) -> Range:
    if samples.dtype == np.uint8:
        return 0, 255
    if samples.dtype == np.uint16:  # a camera's 12 bits, say, are stored in 16
        brightest = samples.max()
        return 0, next(white for white in _CAMERA_WHITES if white >= brightest)
    finite = samples[np.isfinite(samples)]  # other types have no agreed black or white
    return (float(finite.min()), float(finite.max())) if finite.size else (0, 0)


def _opacity(alpha: np.ndarray) -> np.ndarray:
    return alpha / (_own_range(alpha)[1] or 1)


def prepare(rgb: np.ndarray, settings: Preparation) -> np.ndarray:
    """Equalise the brightness of `Raster.on_white`, crop the central square and resize."""
    side = min(rgb.shape[:2])
    top, left = (rgb.shape[0] - side) // 2, (rgb.shape[1] - side) // 2
    square = np.s_[top : top + side, left : left + side] if settings.crop else np.s_[:, :]
    cropped = rgb[square]
    if settings.equalize:
        # Changing V at fixed hue and saturation only scales a pixel, so HSV is never formed.
        value = np.maximum.reduce([rgb[..., channel] for channel in range(rgb.shape[2])])
        before, after = value[square][..., None], exposure.equalize_hist(value)[square][..., None]
        cropped = after * np.divide(cropped, before, out=np.ones_like(cropped), where=before > 0)
    shape = settings.side, settings.side
    # The notebook's resizing is kept for its crop. Pillow's is many times faster.
    resized = transform.resize(cropped, shape) if settings.crop else resize(cropped, settings.side)
    return np.broadcast_to(resized, (*shape, 3)).astype(np.float32, order="C")


def resize(rgb: np.ndarray, side: int) -> np.ndarray:
    channels = [
        Image.fromarray(channel.astype(np.float32)).resize((side, side), Image.Resampling.BILINEAR)
        for channel in np.moveaxis(rgb, 2, 0)
    ]
    return np.dstack([*map(np.asarray, channels)])
