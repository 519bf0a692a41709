"""One picture: decoding it, and preparing it as the notebook does."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from skimage import color, exposure, transform, util

from labrun.data.images.config import Preparation
from labrun.errors import DataError

MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")

_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"


def decode(file: Path) -> np.ndarray:
    """Return a file's pixels, upright, as grey, RGB or RGBA. The error's message is the reason."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError:
        raise DataError(_TOO_LARGE) from None
    except Image.UnidentifiedImageError:
        raise DataError(f"it is not a picture in one of the formats {', '.join(FORMATS)}") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise DataError(f"it cannot be read: {error}") from None
    if picture.mode.startswith("I;16"):
        return np.asarray(picture) / 65535  # Pillow's own conversion would clip at 255
    if picture.mode in ("I", "F"):
        # These have no agreed white, so take the picture's own range.
        return exposure.rescale_intensity(
            np.nan_to_num(np.asarray(picture, float)), out_range=(0, 1)
        )
    return np.asarray(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))


def prepare(pixels: np.ndarray, settings: Preparation) -> np.ndarray:
    """Blend onto white, equalise the brightness, crop the central square and resize."""
    rgb = util.img_as_float(pixels)
    if rgb.ndim == 2:
        rgb = rgb[..., None]  # one channel gives the same numbers for a third of the work
    elif rgb.shape[2] == 4:
        rgb = color.rgba2rgb(rgb)
    side = min(rgb.shape[:2])
    top, left = (rgb.shape[0] - side) // 2, (rgb.shape[1] - side) // 2
    square = np.s_[top : top + side, left : left + side]
    cropped = rgb[square]
    if settings.equalize:
        # Changing V at fixed hue and saturation only scales a pixel, so HSV is never formed.
        value = np.maximum.reduce([rgb[..., channel] for channel in range(rgb.shape[2])])
        before, after = value[square][..., None], exposure.equalize_hist(value)[square][..., None]
        cropped = after * np.divide(cropped, before, out=np.ones_like(cropped), where=before > 0)
    resized = transform.resize(cropped, (settings.size, settings.size))
    return np.broadcast_to(resized, (settings.size, settings.size, 3)).astype(np.float32)
