"""Exact path-dependent TreeSHAP as one walk of each tree, with many rows as the vector lane.

A feature's Shapley weights are an integral over t in [0, 1] of a product with one factor for each
distinct feature on the path: t·s + (1 − t)·q, where s is 1 if the row obeys all of that feature's
splits so far, and q is the share of training weight that does. The product is a polynomial, so
Gauss-Legendre quadrature is exact once its points number half the distinct features on a path
(the idea of Quadrature-TreeSHAP).

At a split with weight shares l and r, let f = t + (1 − t)·q for the split's feature, and let the
row's `lean` be r if it goes left, −l if it goes right, and 0 if it has left this feature's
interval already. Stepping down multiplies the product by l + lean·t/f on the left and by
r − lean·t/f on the right, and the feature earns lean·∫ product·(left − right)·q/f² dt, where
`left` and `right` are the children's leaf values averaged under those same multipliers.
"""

import numpy as np
from numba import njit

LANES = 40


@njit(cache=True, nogil=True)
def prune(left: np.ndarray, right: np.ndarray, value: np.ndarray) -> None:
    """Make a leaf of each subtree with a single value. For one of many classes, that is most."""
    for node in range(len(left) - 1, -1, -1):  # children come after their parent
        first, second = left[node], right[node]
        if first >= 0 and left[first] < 0 and left[second] < 0 and value[first] == value[second]:
            left[node], value[node] = -1, value[first]


@njit(cache=True, nogil=True)
def path_extent(
    left: np.ndarray, right: np.ndarray, feature: np.ndarray, n_features: int
) -> tuple[int, int]:
    """Return a tree's depth, and the most distinct features on any of its paths."""
    uses = np.zeros(n_features, np.int64)
    stack = [0]  # a negative entry means that the walk is leaving node ~entry
    depth = distinct = deepest = most = 0
    while stack:
        node = stack.pop()
        if node < 0:
            depth -= 1
            uses[feature[~node]] -= 1
            distinct -= uses[feature[~node]] == 0
        elif left[node] >= 0:
            depth += 1
            distinct += uses[feature[node]] == 0
            uses[feature[node]] += 1
            deepest, most = max(deepest, depth), max(most, distinct)
            stack.append(~node)
            stack.append(left[node])
            stack.append(right[node])
    return deepest, most


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def add_tree_shap(
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    gap_goes_left: np.ndarray,
    cover: np.ndarray,
    value: np.ndarray,
    max_depth: int,
    points: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray,
    shap: np.ndarray,
) -> None:
    """Add one tree's values to `shap`. It and `blocks` are indexed by block, feature and lane."""
    n_points, n_features, levels = len(points), blocks.shape[1], max_depth + 1
    # Slot 2·level holds the state of a left child at that level, and the next slot its sibling's.
    product = np.ones((2 * levels, n_points, LANES))
    average = np.zeros((2 * levels, n_points, LANES))
    lean = np.empty((levels, LANES))
    slope = np.empty((levels, n_points))
    gain = np.empty((levels, n_points))
    obeyed_before = np.empty((levels, LANES))
    share_before = np.empty(levels)
    obeys = np.ones((n_features, LANES))
    share = np.ones(n_features)
    earned = np.empty(LANES)
    path = np.zeros(levels, np.int64)
    visits = np.zeros(levels, np.int64)

    for block in range(len(blocks)):
        level = 0
        visits[0] = 0
        while level >= 0:
            node = path[level]
            slot = 2 * level + (level > 0 and visits[level - 1] == 2)
            below = 2 * level + 2
            column = feature[node]
            left_share = cover[left[node]] / cover[node]
            right_share = cover[right[node]] / cover[node]

            if visits[level] == 0:
                q = share_before[level] = share[column]
                for k in range(n_points):
                    inverse = 1 / (points[k] + (1 - points[k]) * q)
                    slope[level, k] = points[k] * inverse
                    gain[level, k] = weights[k] * q * inverse * inverse
                cut, gap_left = threshold[node], gap_goes_left[node]
                for lane in range(LANES):
                    x = blocks[block, column, lane]
                    goes_left = (x <= cut) | ((x != x) & gap_left)
                    obeyed_before[level, lane] = obeys[column, lane]
                    lean[level, lane] = obeys[column, lane] * (
                        right_share if goes_left else -left_share
                    )

            if visits[level] < 2:
                side = visits[level]
                visits[level] += 1
                child = right[node] if side else left[node]
                if left[child] < 0:
                    average[below + side] = value[child]
                    continue
                child_share, sign = (right_share, -1.0) if side else (left_share, 1.0)
                share[column] = share_before[level] * child_share
                for lane in range(LANES):
                    obeys[column, lane] = 1.0 if sign * lean[level, lane] > 0 else 0.0
                for k in range(n_points):
                    tilt = sign * slope[level, k]
                    for lane in range(LANES):
                        multiplier = child_share + tilt * lean[level, lane]
                        product[below + side, k, lane] = product[slot, k, lane] * multiplier
                level += 1
                path[level], visits[level] = child, 0
                continue

            earned[:] = 0.0
            for k in range(n_points):
                tilt, weight = slope[level, k], gain[level, k]
                for lane in range(LANES):
                    on_right = average[below + 1, k, lane]
                    contrast = average[below, k, lane] - on_right
                    earned[lane] += weight * product[slot, k, lane] * contrast
                    multiplier = left_share + tilt * lean[level, lane]
                    average[slot, k, lane] = on_right + multiplier * contrast
            for lane in range(LANES):
                shap[block, column, lane] += lean[level, lane] * earned[lane]
                obeys[column, lane] = obeyed_before[level, lane]
            share[column] = share_before[level]
            level -= 1
