"""Decoding a picture's file, with every bit of its samples."""

import logging
import math
import warnings
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from labrun.data.images.pixels import Raster
from labrun.errors import DataError

MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")

_TOO_LARGE = f"it has more than {MAX_PIXELS:,} pixels"
_STACK = "it is a stack of pictures or channels: save each as a file of its own"
_PNG_BIT_DEPTH_AT = 24
_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)

# tifffile logs every odd tag. What stops a file from being read is raised, and reported by us.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def decode(file: Path) -> Raster:
    """Return a file's picture, upright. A DataError's message is the reason why it has none."""
    try:
        with file.open("rb") as stream:
            header = stream.read(_PNG_BIT_DEPTH_AT + 1)
        with warnings.catch_warnings(action="ignore"):
            if header.startswith((b"II", b"MM")):
                return _decode_tiff(file)
            return _decode_other(file, header)
    except DataError:
        raise
    except Image.DecompressionBombError:
        raise DataError(_TOO_LARGE) from None
    except Image.UnidentifiedImageError:
        raise DataError(f"it is not a picture in one of the formats {', '.join(FORMATS)}") from None
    except Exception as error:  # each decoder fails in its own way on a damaged file
        raise DataError(f"it cannot be read: {error}") from None


def _decode_other(file: Path, header: bytes) -> Raster:
    with Image.open(file, formats=FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise DataError(_TOO_LARGE)
        # The further frames of a camera's JPEG (MPO) are previews and depth maps.
        if image.format in ("PNG", "WEBP", "GIF") and image.is_animated:  # type: ignore[attr-defined]
            raise DataError(_STACK)
        if image.format == "PNG" and header[_PNG_BIT_DEPTH_AT] == 16:
            samples = imagecodecs.png_decode(file.read_bytes())  # Pillow keeps 8 bits of colour
        else:
            samples = _as_rgb(image)
        return Raster(_upright(samples, image.getexif().get(ExifTags.Base.Orientation)))


def _decode_tiff(file: Path) -> Raster:
    with tifffile.TiffFile(file) as tiff:
        page = _only_page(tiff)
        if page.imagewidth * page.imagelength > MAX_PIXELS:
            raise DataError(_TOO_LARGE)
        grey = page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
        has_alpha = bool(page.extrasamples) and page.extrasamples[0] in _ALPHA
        if page.imagedepth > 1 or (grey and page.samplesperpixel > 1 + has_alpha):
            raise DataError(_STACK)
        if page.photometric == PHOTOMETRIC.PALETTE and page.bitspersample > 8:
            samples = np.asarray(page.colormap).T[page.asarray()]
        elif (grey or page.photometric == PHOTOMETRIC.RGB) and page.bitspersample >= 8:
            samples = np.moveaxis(page.asarray(), [*map(page.axes.index, "YX")], [0, 1])
        else:  # bilevel, palette, CMYK, YCbCr and Lab, which Pillow converts and turns upright
            # Given a path, Pillow maps the file and scrambles a picture that lies on its side.
            with file.open("rb") as stream, Image.open(stream, formats=["TIFF"]) as image:
                image.seek(page.index)
                return Raster(_as_rgb(image))
        if samples.dtype.kind == "c":
            raise DataError("its pixels are complex numbers")
        if not grey:
            samples = samples[..., : 3 + has_alpha]
        return Raster(
            _upright(samples, page.tags.valueof("Orientation")),
            white_is_zero=page.photometric == PHOTOMETRIC.MINISWHITE,
            premultiplied=EXTRASAMPLE.ASSOCALPHA in page.extrasamples,
            stated_range=(0, 2**page.bitspersample - 1) if page.bitspersample % 8 else None,
        )


def _only_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    """Return the one picture, less its previews, which instruments do not always mark as such."""
    pages = [page.aspage() for page in tiff.pages]
    if not pages:
        raise DataError("it cannot be read: it is truncated")
    main = max(pages, key=lambda page: page.imagewidth)
    pictures = [
        page
        for page in pages
        if not (page.is_reduced or page.is_mask or 4 * page.imagewidth <= main.imagewidth)
    ]
    # ImageJ can store a whole stack behind a single page.
    if len(pictures) > 1 or math.prod(tiff.series[0].shape) > main.size:
        raise DataError(_STACK)
    return main


def _as_rgb(image: Image.Image) -> np.ndarray:
    """Grey stays one channel, which is a third of the work."""
    opaque = "L" if image.mode == "L" else "RGB"
    return np.asarray(image.convert("RGBA" if image.has_transparency_data else opaque))


def _upright(samples: np.ndarray, orientation: object) -> np.ndarray:
    """Apply the Orientation tag, which TIFF and EXIF share."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return samples[::down, ::across]
