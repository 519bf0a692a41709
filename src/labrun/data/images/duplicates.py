"""Finding near copies: pictures that were saved again, resized or made a little brighter.

Pictures of one texture or shape look alike, but only copies also share their faint detail. So
thumbnails are compared with strong detail capped, which gives faint detail an equal say.
"""

import numpy as np
from scipy.fft import dctn
from scipy.ndimage import uniform_filter
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from labrun.data.images.pixels import resize

SIDE = 20

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_FREQUENCIES = 16
_HASH_TABLES, _HASH_BITS, _NEIGHBOURS = 48, 32, 3
_PAIRS_AT_ONCE = 512
_CANDIDATE_SIMILARITY, _COPY_SIMILARITY = 0.5, 0.75
_LARGEST_GAIN = 1.5
# In grey levels of 255:
_FREQUENCY_CAP, _LOCAL_CAP = 5, 1
_LARGEST_BRIGHTENING, _LARGEST_DIFFERENCE, _NEARLY_WHITE = 60, 25, 240


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """Shrink a whole picture of one channel or three, from 0 to 1, to 8-bit RGB."""
    return np.broadcast_to(np.rint(255 * resize(rgb, SIDE)), (SIDE, SIDE, 3)).astype(np.uint8)


def join_near_copies(groups: np.ndarray, thumbnails: np.ndarray) -> np.ndarray:
    """Merge the groups that hold near copies of one picture.

    Pictures are sorted by locality-sensitive hashes and compared only with their neighbours in
    each order, so the cost is n log n.
    """
    count, rng = len(groups), np.random.default_rng(0)
    spectra = np.concatenate([_spectrum(thumbnails[block] @ _LUMA) for block in _blocks(count)])
    centre = spectra.mean(axis=0)
    # A pair gets the full comparison only if it is closer than a look-alike that already failed it.
    to_beat = np.full(count, _CANDIDATE_SIMILARITY, np.float32)
    for _ in range(_HASH_TABLES):
        planes = rng.standard_normal((len(centre), _HASH_BITS), np.float32)
        order = np.argsort((spectra @ planes > centre @ planes) @ 2 ** np.arange(_HASH_BITS))
        ordered = spectra[order]
        for gap in range(1, _NEIGHBOURS + 1):
            pairs = np.stack([order[:-gap], order[gap:]])
            similarity = np.vecdot(ordered[:-gap], ordered[gap:])
            due = (similarity > to_beat[pairs].min(axis=0)) & (groups[pairs[0]] != groups[pairs[1]])
            if not due.any():
                continue
            pairs, similarity = pairs[:, due], similarity[due]
            copies = np.concatenate(
                [_are_copies(*thumbnails[pairs[:, block]]) for block in _blocks(len(similarity))]
            )
            for side in pairs:
                np.maximum.at(to_beat, side[~copies], similarity[~copies])
            links = coo_array((copies[copies], tuple(groups[pairs[:, copies]])), (count, count))
            groups = connected_components(links)[1][groups]
    return groups


def _are_copies(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Compare thumbnails pair by pair, once the darker is as bright as the other."""
    pair = np.stack([first, second]).astype(np.float32)
    levels = pair.mean(axis=(2, 3, 4), keepdims=True)
    dark, bright = np.where(levels[0] <= levels[1], pair, pair[::-1])
    weights = (bright < _NEARLY_WHITE) + np.float32(1e-3)  # brightening clips at white

    def mean(values: np.ndarray) -> np.ndarray:
        return np.average(values, (1, 2, 3), weights, keepdims=True)

    dark_detail, level = dark - mean(dark), mean(bright)
    gain = np.sqrt(mean((bright - level) ** 2) / mean(dark_detail**2).clip(1e-6))
    matched = (dark_detail * gain.clip(1 / _LARGEST_GAIN, _LARGEST_GAIN) + level).clip(0, 255)
    grey, other = matched @ _LUMA, bright @ _LUMA
    # JPEG keeps colour coarsely, so it is compared by quarters of the picture.
    tints = (matched - bright).reshape(-1, 2, SIDE // 2, 2, SIDE // 2, 3).mean(axis=(2, 4))
    return (
        (np.abs(levels[0] - levels[1]).ravel() <= _LARGEST_BRIGHTENING)
        & (np.abs(grey - other).max(axis=(1, 2)) <= _LARGEST_DIFFERENCE)
        & (np.abs(tints).max(axis=(1, 2, 3)) <= _LARGEST_DIFFERENCE / 2)
        # Shared stripes fill few frequencies, and a shared outline few places. Copies share both.
        & (np.vecdot(_spectrum(grey), _spectrum(other)) >= _COPY_SIMILARITY)
        & (np.vecdot(_local_detail(grey), _local_detail(other)) >= _COPY_SIMILARITY)
    )


def _spectrum(grey: np.ndarray) -> np.ndarray:
    waves = dctn(grey, axes=(1, 2), norm="ortho")[:, :_FREQUENCIES, :_FREQUENCIES]
    waves[:, 0, 0] = 0  # the mean brightness
    return _capped_unit_vectors(waves, _FREQUENCY_CAP)


def _local_detail(grey: np.ndarray) -> np.ndarray:
    return _capped_unit_vectors(grey - uniform_filter(grey, (1, 3, 3)), _LOCAL_CAP)


def _capped_unit_vectors(detail: np.ndarray, cap: float) -> np.ndarray:
    """A blank picture's vector stays near zero, so that it is similar to nothing."""
    vectors = np.tanh(detail / cap).reshape(len(detail), -1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(0.1)


def _blocks(count: int) -> list[slice]:
    return [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, count, _PAIRS_AT_ONCE)]
