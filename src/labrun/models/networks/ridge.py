"""Fitting a linear head: ridge regression, with the penalty that does best on held-out groups.

One eigendecomposition gives every penalty's fit, and what it would predict for each group of
pictures had that group been left out. Classes are fitted as 0 or 1, and those held-out scores then
set the temperature and the offsets that turn scores into logits.
"""

import numpy as np
import pandas as pd
import scipy.linalg
import torch
from scipy.optimize import minimize
from scipy.special import log_softmax

from labrun.models.networks.transfer import Head

PENALTIES = np.logspace(-2.5, 1.5, 9)

_ROWS_AT_ONCE = 1024
_NARROWEST_BLOCK = 32
_LEAST_SHARE_OF_SPREAD = 0.1
# Priors, which decide where there are only a few pictures.
_LOG_TEMPERATURE, _SPREAD_OF_OFFSETS = np.log(8), 0.1


def fit_head(
    features: np.ndarray,
    widths: list[int],
    targets: np.ndarray,
    groups: np.ndarray,
    n_outputs: int,
    balance: bool,
) -> tuple[Head, np.ndarray]:
    """Return the head, and its outputs for each row with that row's group held out.

    `features` is overwritten. `targets` holds class numbers, or floats if there is one output.
    """
    centre, scale = _standardize(features, widths)
    wanted = np.eye(n_outputs)[targets] if n_outputs > 1 else targets[:, None].astype(float)
    bias = wanted.mean(axis=0)
    weights, held_out = ridge_path(features, wanted - bias, groups)
    held_out += bias
    if n_outputs == 1:
        fits = [(((scores - wanted) ** 2).sum(), 1.0, np.zeros(1)) for scores in held_out]
    else:
        # A class with a single group is always missed when that is held out, which says nothing.
        telling = pd.Series(groups).groupby(targets).transform("nunique").to_numpy() > 1
        fits = [_calibrate(scores[telling], targets[telling], balance) for scores in held_out]
    best = np.argmin([loss for loss, _, _ in fits])
    _, temperature, offsets = fits[best]
    head = Head(features.shape[1], n_outputs)
    state = {
        "centre": centre,
        "scale": scale,
        "linear.weight": temperature * weights[best].T,
        "linear.bias": temperature * (bias + offsets),
    }
    head.load_state_dict({name: torch.from_numpy(values) for name, values in state.items()})
    return head, temperature * (held_out[best] + offsets)


def ridge_path(X: np.ndarray, Y: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each penalty's weights and leave-one-group-out predictions, for centred X and Y."""
    variances, axes = _principal_axes(X)
    # The intercept is one more component, which is not penalised.
    penalised = np.c_[variances + PENALTIES[:, None], np.full(len(PENALTIES), len(X))]

    def components(rows: np.ndarray) -> np.ndarray:
        return np.pad((X[rows] @ axes).astype(float), [(0, 0), (0, 1)], constant_values=1)

    cross = np.r_[axes.T @ (X.T @ Y.astype(X.dtype)), np.zeros((1, Y.shape[1]))]
    coefficients = cross / penalised[..., None]
    errors = np.empty((len(PENALTIES), *Y.shape))
    alone = np.bincount(groups)[groups] == 1
    for rows in np.array_split(np.flatnonzero(alone), len(X) // _ROWS_AT_ONCE + 1):
        P = components(rows)
        leverage = (1 / penalised) @ (P**2).T
        errors[:, rows] = (Y[rows] - P @ coefficients) / (1 - leverage[..., None])
    for group in np.unique(groups[~alone]):
        P = components(rows := np.flatnonzero(groups == group))
        for at, residuals in enumerate(Y[rows] - P @ coefficients):
            errors[at, rows] = _without_group(P, penalised[at], residuals)
    return axes @ coefficients[:, :-1], Y - errors


def _without_group(P: np.ndarray, diagonal: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the errors on a group, had it been left out, by the smaller of two equal systems."""
    if len(P) <= len(diagonal):
        return np.linalg.solve(np.eye(len(P)) - (P / diagonal) @ P.T, residuals)
    return residuals + P @ np.linalg.solve(np.diag(diagonal) - P.T @ P, P.T @ residuals)


def _principal_axes(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_wide = len(X) < X.shape[1]
    tall = X.T if is_wide else X
    gram = np.zeros((tall.shape[1],) * 2)
    for start in range(0, len(tall), _ROWS_AT_ONCE):  # never a whole copy in double precision
        block = tall[start : start + _ROWS_AT_ONCE].astype(float)
        gram += block.T @ block
    variances, vectors = scipy.linalg.eigh(gram.T, overwrite_a=True, driver="evd")
    kept = variances > 1e-3 * PENALTIES[0]  # the rest is rounding
    variances, vectors = variances[kept], vectors.astype(X.dtype)[:, kept]
    return variances, X.T @ vectors / np.sqrt(variances, dtype=X.dtype) if is_wide else vectors


def _standardize(features: np.ndarray, widths: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Give each block of features, wide or narrow, an equal say, and all a variance of about 1."""
    centre = features.mean(axis=0, dtype=float).astype(np.float32)
    features -= centre
    spread = np.sqrt(np.einsum("ij,ij->j", features, features, dtype=float) / len(features))
    # A channel that hardly ever fires must not become huge when it does.
    blocks = np.split(spread, np.cumsum(widths)[:-1])
    floors = [_LEAST_SHARE_OF_SPREAD * block.mean() for block in blocks]
    say = np.repeat(np.maximum(widths, _NARROWEST_BLOCK) * len(widths), widths) ** -0.5
    scale = np.where(spread > 1e-6, say / (spread + np.repeat(floors, widths)).clip(1e-6), 0)
    features *= scale
    return centre, scale


def _calibrate(
    scores: np.ndarray, classes: np.ndarray, balance: bool
) -> tuple[float, float, np.ndarray]:
    """Return the least cross-entropy of `temperature * (scores + offsets)`, and those two."""
    truth = np.eye(scores.shape[1])[classes]
    counts = np.bincount(classes)
    weights = (
        len(classes) / np.count_nonzero(counts) / counts[classes, None]
        if balance and len(classes)
        else 1
    )

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        temperature, offsets = np.exp(parameters[0]), parameters[1:]
        logits = temperature * (scores + offsets)
        log_chances = log_softmax(logits, axis=1)
        slopes = weights * (np.exp(log_chances) - truth)
        gradient = np.r_[(slopes * logits).sum(), temperature * slopes.sum(axis=0)]
        pull = np.r_[parameters[0] - _LOG_TEMPERATURE, offsets / _SPREAD_OF_OFFSETS**2]
        prior = pull @ (parameters - start) / 2
        return prior - (weights * truth * log_chances).sum(), gradient + pull

    start = np.r_[_LOG_TEMPERATURE, np.zeros(scores.shape[1])]
    bounds = [(-3, 6), *[(None, None)] * scores.shape[1]]
    found = minimize(loss, start, jac=True, bounds=bounds, tol=1e-12)
    return found.fun, np.exp(found.x[0]), found.x[1:]
