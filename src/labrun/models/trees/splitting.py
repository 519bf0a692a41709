"""Choosing a node's split as scikit-learn's extra trees do, with 16 features tried at once.

Each feature tried gets a threshold drawn between its smallest and largest value in the node, and a
random side for its gaps. The split that most reduces the variance wins. For classes that is the
variance of their indicator columns, which is the Gini impurity.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit, uint64

from labrun.models.trees.simd import LANES, bits, full, lane, load, where

NOISE = 4096  # uniform numbers drawn for a forest; each use reads 16 from a random place
_TIE = 1e-3  # gains this close to each other are a tie, which is broken at random


class Workspace(NamedTuple):
    """The arrays that the nodes of one tree share."""

    blocks: np.ndarray
    """The table: flat, and indexed by block of features, row and lane."""
    width: int
    """A row's lanes in a block. In a narrow table, a vector also holds cells that are not tried."""
    rows: np.ndarray
    """Each node owns a range of these, in which the rows of a class are together."""
    residuals: np.ndarray
    """For each of `rows`, its target less the node's mean. For classes, 1."""
    class_ends: np.ndarray
    """Where each class's rows end in the node. A regression has one class."""
    tried: np.ndarray
    """1 for each feature that the node tries."""
    live: np.ndarray
    """Block numbers. A node skips those past its `n_live`: they are constant in an ancestor."""
    noise: np.ndarray


class Split(NamedTuple):
    feature: int
    threshold: np.float32
    gap_goes_left: bool
    gain: np.float32


@njit(inline="always")
def best_split(
    work: Workspace,
    start: int,
    stop: int,
    n_classes: int,
    n_live: int,
    min_leaf: int,
    at_random: bool,
    state: np.uint64,
) -> tuple[Split, bool, int, np.uint64]:
    """Return the split, whether any feature tried varies, and the new `n_live` and random state.

    `n_classes` counts those in the node, and is 0 in a regression. With no split the feature is −1.
    """
    zero, one, size, fewest = full(0), full(1), full(stop - start), full(min_leaf)
    best_score = best_gain = best_cut = best_gap = best_block = zero
    varied = False
    for position in range(n_live - 1, -1, -1):
        block = work.live[position]
        is_tried = zero < load(work.tried, block * LANES)
        if not bits(is_tried):
            continue
        offset = block * len(work.rows) * LANES
        low, high = full(np.inf), full(-np.inf)
        for i in range(uint64(start), uint64(stop)):
            x = load(work.blocks, offset + work.rows[i] * work.width)
            low, high = where(x < low, x, low), where(high < x, x, high)

        state = next_state(state)
        share, coin, jitter = _noise(work, state, 0), _noise(work, state, 1), _noise(work, state, 2)
        cut = low * (one - share) + high * share
        cut = where((low <= cut) & (cut < high), cut, low)
        gap = where((coin < full(0.5)) & (low < high), low, full(np.inf))  # what a gap counts as

        n_left = left_squares = right_squares = zero
        squares, first = np.float32(0), start
        for number in range(max(n_classes, 1)):
            left, last = zero, work.class_ends[number]
            for i in range(uint64(first), uint64(last)):
                x = load(work.blocks, offset + work.rows[i] * work.width)
                goes_left = where(x == x, x, gap) <= cut
                left = where(goes_left, left + full(work.residuals[i]), left)
                n_left = where(goes_left, n_left + one, n_left)
            total = np.float32(last - first if n_classes else 0)
            right = full(total) - left
            left_squares, right_squares = left_squares + left * left, right_squares + right * right
            squares, first = squares + total * total, last

        n_right = size - n_left
        if not bits(zero < n_right):
            n_live -= 1
            work.live[position], work.live[n_live] = work.live[n_live], block
            continue
        varied |= bits(is_tried & (zero < n_right)) != 0
        gain = left_squares / n_left + right_squares / n_right - full(squares / (stop - start))
        gain = where(zero < gain, gain, zero)
        score = one + jitter if at_random else (gain + full(1e-20)) * (one + jitter * full(_TIE))
        better = is_tried & (fewest <= n_left) & (fewest <= n_right) & (best_score < score)
        best_score, best_gain = where(better, score, best_score), where(better, gain, best_gain)
        best_cut, best_gap = where(better, cut, best_cut), where(better, gap, best_gap)
        best_block = where(better, full(block), best_block)

    best, top = 0, np.float32(0)
    for index in range(LANES):
        if lane(best_score, index) > top:
            best, top = index, lane(best_score, index)
    feature = int(lane(best_block, best)) * LANES + best if top > 0 else -1
    gap_goes_left = lane(best_gap, best) < np.inf
    split = Split(feature, lane(best_cut, best), gap_goes_left, lane(best_gain, best))
    return split, varied, n_live, state


@njit(inline="always")
def next_state(state: np.uint64) -> np.uint64:
    """Knuth's linear congruential generator. Only its high bits are used."""
    return state * uint64(6364136223846793005) + uint64(1442695040888963407)


@njit
def _noise(work: Workspace, state: np.uint64, use: int) -> Any:
    return load(work.noise, (state >> uint64(52 - 12 * use)) % uint64(NOISE))
