"""Growing one extra tree, depth first."""

import numpy as np
from numba import njit, uint64

from labrun.models.trees.simd import LANES
from labrun.models.trees.splitting import Split, Workspace, best_split, next_state


@njit(cache=True, nogil=True, error_model="numpy")
def grow_tree(
    blocks: np.ndarray,
    target: np.ndarray,
    n_classes: int,
    order: np.ndarray,
    limits: tuple[int, int, int],
    noise: np.ndarray,
    state: np.uint64,
    tree: tuple[np.ndarray, ...],
    gains: np.ndarray,
) -> tuple[int, int]:
    """Fill a `Tree`'s arrays and each feature's gain. Return how many nodes and values it has.

    For a regression `n_classes` is 0. Otherwise `target` holds class codes, `order` lists the rows
    class by class, and the first `n_classes` values are those of pure leaves.
    """
    feature, threshold, gap_goes_left, link, n_samples, values = tree
    n_tried, max_depth, min_leaf = limits
    n_rows, n_features, n_blocks = len(target), len(gains), -(-len(gains) // LANES)
    tries_all = n_tried >= n_features
    rows, spare, features = order.copy(), np.empty_like(order), np.arange(n_features)
    residuals, class_ends = np.ones(n_rows, np.float32), np.empty(n_classes + 1, np.int64)
    tried = (np.arange(n_blocks * LANES) < n_features).astype(np.float32)
    width, live = min(n_features, LANES), np.arange(n_blocks)
    work = Workspace(blocks, width, rows, residuals, class_ends, tried, live, noise)
    n_nodes, n_values = 0, n_classes

    stack = [(0, n_rows, 0, n_blocks, -1)]
    while stack:
        start, stop, depth, n_live, right_of = stack.pop()
        node, size = n_nodes, stop - start
        n_nodes += 1
        if right_of >= 0:
            link[right_of] = node
        mean, span = _mean_and_span(target, rows, start, stop)

        split = Split(-1, np.float32(0), False, np.float32(0))
        if span > 0 and depth < max_depth and size >= 2 * min_leaf:
            class_ends[0], n_present = stop, 0
            if n_classes:
                n_present = _find_classes(target, rows, start, stop, class_ends)
            else:
                for i in range(uint64(start), uint64(stop)):
                    residuals[i] = (target[rows[i]] - mean) / span
            if not tries_all:
                state = _draw(features, n_tried, tried, state)
            # If every feature drawn is constant in the node, take any other that is not.
            for at_random in (False, True):
                split, varied, n_live, state = best_split(
                    work, start, stop, n_present, n_live, min_leaf, at_random, state
                )
                if varied or tries_all:
                    break
                tried[:n_features] = 1

        feature[node], threshold[node], n_samples[node] = split.feature, split.threshold, size
        gap_goes_left[node] = False
        if split.feature >= 0:
            middle, has_gap = _partition(work, split, spare, start, stop)
            # A gap that training never met here follows the majority.
            gap_goes_left[node] = split.gap_goes_left if has_gap else middle - start > stop - middle
            gains[split.feature] += split.gain * (1.0 if n_classes else span * span)
            stack.append((middle, stop, depth + 1, n_live, node))
            stack.append((start, middle, depth + 1, n_live, -1))
        elif n_classes and span == 0:
            link[node] = int(mean)
        else:
            link[node] = n_values
            if n_classes:
                values[n_values] = 0
                for i in range(start, stop):
                    values[n_values, int(target[rows[i]])] += 1 / size
            else:
                values[n_values, 0] = mean
            n_values += 1
    return n_nodes, n_values


@njit(inline="always")
def _mean_and_span(
    target: np.ndarray, rows: np.ndarray, start: int, stop: int
) -> tuple[float, float]:
    """The span is the largest distance from the first value, so it is 0 in a pure node."""
    first, total, span = target[rows[start]], 0.0, 0.0
    for i in range(uint64(start + 1), uint64(stop)):
        difference = target[rows[i]] - first
        total += difference
        span = max(span, abs(difference))
    return first + total / (stop - start), span


@njit(inline="always")
def _find_classes(
    target: np.ndarray, rows: np.ndarray, start: int, stop: int, ends: np.ndarray
) -> int:
    """Note where each class's rows end, and return the number of classes."""
    found = 0
    for i in range(start + 1, stop):
        ends[found] = i
        found += target[rows[i]] != target[rows[i - 1]]
    ends[found] = stop
    return found + 1


@njit(inline="always")
def _draw(features: np.ndarray, count: int, tried: np.ndarray, state: np.uint64) -> np.uint64:
    """Mark `count` features as the ones tried, by shuffling them to the front."""
    tried[:] = 0
    for i in range(uint64(count)):
        state = next_state(state)
        other = i + ((state >> uint64(32)) * (uint64(len(features)) - i) >> uint64(32))
        features[i], features[other] = features[other], features[i]
        tried[uint64(features[i])] = 1
    return state


@njit(inline="always")
def _partition(
    work: Workspace, split: Split, spare: np.ndarray, start: int, stop: int
) -> tuple[int, bool]:
    """Move the left child's rows to the front, in order. Return their end, and if any is a gap."""
    rows = work.rows
    offset = uint64(split.feature // LANES * len(rows) * LANES + split.feature % LANES)
    middle, n_right, has_gap = uint64(start), uint64(0), False
    for i in range(uint64(start), uint64(stop)):
        row = rows[i]
        x = work.blocks[offset + uint64(row) * uint64(work.width)]
        has_gap |= x != x
        goes_left = uint64((x <= split.threshold) | ((x != x) & split.gap_goes_left))
        rows[middle] = spare[n_right] = row
        middle += goes_left
        n_right += uint64(1) - goes_left
    for i in range(n_right):
        rows[middle + i] = spare[i]
    return int(np.int64(middle)), has_gap
