"""Distances between rows that do not depend on the units or skew of the features."""

import numpy as np

from labrun import cores

_ROWS_RANKED = 500
_SHARE_BY_RANK = 0.8


def standardise(known: np.ndarray, candidates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardise each feature, mostly by its rank among the measured and unmeasured rows."""
    sample = np.concatenate([thinned(known, _ROWS_RANKED), thinned(candidates, _ROWS_RANKED)])
    rows = np.concatenate([known.T, candidates.T], axis=1)
    placed = np.empty(rows.shape, np.float32)
    for feature, column in enumerate(sample.T):
        levels, counts = np.unique(column, return_counts=True)
        by_rank, by_value = (_standard(x, counts) for x in (counts.cumsum() - counts / 2, levels))
        mixed = _SHARE_BY_RANK * by_rank + (1 - _SHARE_BY_RANK) * by_value
        placed[feature] = np.interp(rows[feature], levels, mixed)
    return placed.T[: len(known)], placed.T[len(known) :]


def matern(rows: np.ndarray, others: np.ndarray, length: float) -> np.ndarray:
    """Return the Matérn 3/2 kernel of the root-mean-square difference between rows."""
    distance = rows @ (-2 * others.T)
    distance += np.einsum("ij,ij->i", rows, rows)[:, None]
    distance += np.einsum("ij,ij->i", others, others)
    np.sqrt(np.abs(distance, out=distance), out=distance)
    distance *= (3 / rows.shape[1]) ** 0.5 / length
    return (1 + distance) * np.exp(-distance)


def unmeasured_share(known: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Return, for each candidate, the share of its neighbours that nobody has measured."""
    measured, unmeasured = standardise(known, candidates)
    overall = len(candidates) / (len(known) + len(candidates))
    samples = [(thinned(rows, _ROWS_RANKED), len(rows)) for rows in (measured, unmeasured)]

    def share(part: slice) -> np.ndarray:
        done, around = (
            matern(unmeasured[part], sample, 0.45).mean(axis=1) * count for sample, count in samples
        )
        around = (around - 1).clip(0)  # less the candidate itself
        return (around + 0.1 * overall) / (around + done + 0.1)

    return cores.by_blocks(share, len(candidates))


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """Return a random sample. Every nth row would repeat the pattern of a grid."""
    if len(rows) <= most:
        return rows
    return rows[np.random.default_rng(0).choice(len(rows), most, replace=False)]


def _standard(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    centred = levels - counts @ levels / counts.sum()
    return centred / ((counts @ centred**2 / counts.sum()) ** 0.5 or 1)
