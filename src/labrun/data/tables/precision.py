"""How far numbers may have been moved by rounding."""

import numpy as np

_PLACES = np.arange(13)


def rounding_error(values: np.ndarray) -> np.ndarray:
    """Return half a unit of each value's last digit, be the column cut to decimals or to figures.

    A few values with more digits than the rest do not count.
    """
    size = abs(values)
    given = size[np.isfinite(size) & (size > 0)][:300]
    if not len(given):
        return np.full(len(values), 0.5)
    scale = np.floor(np.log10(given))
    scaled = given[:, None] * 10.0 ** (_PLACES - scale[:, None])
    is_whole = abs(scaled - scaled.round()) <= 1e-12 * scaled
    figures = _PLACES[is_whole.argmax(axis=1)]
    decimals = np.quantile(figures - scale, 0.9, method="higher")
    last = np.floor(np.log10(np.where(size > 0, size, 1e-300)))
    return 0.5 * 10.0 ** np.fmax(-decimals, last - np.quantile(figures, 0.9, method="higher"))
