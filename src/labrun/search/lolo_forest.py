"""A random forest with lolo's statistics, grown only where a candidate lands.

Each row's weight in a tree is drawn from Poisson(1). Every feature is tried at each split, in
random order; thresholds are midpoints; nodes split until they are pure. A node's random numbers
follow from its path, so a candidate's prediction does not depend on the other candidates.
"""

import numpy as np
from numba import njit, uint64

# A split must beat the best so far by more than rounding, so that ties go to the random order.
_CLEARLY_MORE = 1 + 1e-10
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True, nogil=True, error_model="numpy")
def grow_and_predict(
    columns: np.ndarray,
    order: np.ndarray,
    target: np.ndarray,
    candidates: np.ndarray,
    n_trees: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's mean and sample standard deviation over the trees.

    `columns` and `candidates` have a row a feature, and `order` is the argsort of `columns`.
    """
    n_features, n_rows = columns.shape
    n_candidates = candidates.shape[1]
    mean, squares = np.zeros(n_candidates), np.zeros(n_candidates)
    centred = target - target.mean()
    weight, moment = np.empty(n_rows), np.empty(n_rows)
    # A node owns a range of every feature's sorted rows. Its children use the other copy.
    rows = np.empty((2, n_features, n_rows + 1), np.uint32)
    goes_left = np.empty(n_rows, np.uint32)
    waiting = np.arange(n_candidates).astype(np.uint32)
    features = np.empty(n_features, np.uint32)
    forest_key = _mix(uint64(seed))

    for tree in range(n_trees):
        key = _mix(forest_key + uint64(tree))
        in_bag = 0
        while in_bag == 0:
            key, in_bag = _draw_bag(key, order, centred, weight, moment, rows[0])
        stack = [(0, 0, in_bag, 0, n_candidates, key)]
        while stack:
            copy, start, stop, first, last, key = stack.pop()
            mine = rows[copy]
            feature, size, leaf = _best_split(
                columns, mine, start, stop, target, weight, moment, features, key
            )
            if feature < 0:
                for candidate in waiting[first:last]:
                    change = leaf - mean[candidate]
                    mean[candidate] += change / (tree + 1)
                    squares[candidate] += change * (leaf - mean[candidate])
                continue
            middle = start + size
            below, above = (
                columns[feature, mine[feature, middle - 1]],
                columns[feature, mine[feature, middle]],
            )
            divide = _route(candidates[feature], waiting, first, last, (below + above) / 2)
            for position in range(start, stop):
                goes_left[mine[feature, position]] = position < middle
            _partition(mine, rows[1 - copy], goes_left, start, middle, stop)
            if divide > first:
                stack.append((1 - copy, start, middle, first, divide, _mix(key ^ uint64(1))))
            if divide < last:
                stack.append((1 - copy, middle, stop, divide, last, _mix(key ^ uint64(2))))
    return mean, np.sqrt(squares / max(n_trees - 1, 1))


@njit(cache=True, inline="always")
def _mix(key: np.uint64) -> np.uint64:
    """Return the next random 64 bits, by SplitMix64."""
    key += _GOLDEN
    key = (key ^ (key >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> uint64(27))) * uint64(0x94D049BB133111EB)
    return key ^ (key >> uint64(31))


@njit(cache=True, inline="always")
def _uniform(key: np.uint64) -> float:
    return np.int64(key >> uint64(11)) * 2.0**-53


@njit(cache=True, inline="always")
def _draw_bag(
    key: np.uint64,
    order: np.ndarray,
    centred: np.ndarray,
    weight: np.ndarray,
    moment: np.ndarray,
    rows: np.ndarray,
) -> tuple[np.uint64, int]:
    """Draw the rows' weights, and list the rows that have any in each feature's order."""
    for row in range(len(weight)):
        key = _mix(key)
        count, chance = 0, np.exp(-1.0)
        remaining = _uniform(key) - chance
        while remaining > 0 and count < 16:
            count += 1
            chance /= count
            remaining -= chance
        weight[row], moment[row] = count, count * centred[row]
    size = uint64(0)
    for feature in range(len(order)):
        size = uint64(0)
        for position in range(len(weight)):
            row = order[feature, position]
            rows[feature, size] = row
            size += uint64(weight[row] > 0)
    return key, int(np.int64(size))


@njit(cache=True, inline="always")
def _best_split(
    columns: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    target: np.ndarray,
    weight: np.ndarray,
    moment: np.ndarray,
    features: np.ndarray,
    key: np.uint64,
) -> tuple[int, int, float]:
    """Return the feature and left size that most reduce the variance, or −1 and the leaf value."""
    first_value = target[rows[0, start]]
    total_weight = total_moment = offset = 0.0
    pure = True
    for position in range(uint64(start), uint64(stop)):
        row = rows[0, position]
        total_weight += weight[row]
        total_moment += moment[row]
        offset += weight[row] * (target[row] - first_value)
        pure &= target[row] == first_value
    leaf = first_value + offset / total_weight
    if pure:
        return -1, 0, leaf

    centre = total_moment / total_weight
    best_gain, best_feature, best_size = -1.0, -1, 0
    for tried in range(len(features)):
        features[tried] = tried
    for tried in range(len(features)):
        key = _mix(key)
        drawn = tried + int(_uniform(key) * (len(features) - tried))
        feature = features[drawn]
        features[drawn] = features[tried]
        left_weight = left_moment = 0.0
        for position in range(uint64(start), uint64(stop - 1)):
            row = rows[feature, position]
            left_weight += weight[row]
            left_moment += moment[row]
            excess = left_moment - centre * left_weight
            balance = left_weight * (total_weight - left_weight)
            if excess * excess > best_gain * balance:
                following = rows[feature, position + uint64(1)]
                if columns[feature, row] < columns[feature, following]:
                    best_gain = excess * excess / balance * _CLEARLY_MORE
                    best_feature, best_size = feature, int(np.int64(position)) + 1 - start
        if stop - start == 2 and best_feature >= 0:
            break  # two rows part in only one way
    return best_feature, best_size, leaf


@njit(cache=True, inline="always")
def _route(values: np.ndarray, waiting: np.ndarray, first: int, last: int, cut: float) -> int:
    """Move the candidates that go left to the front, and return where they end."""
    divide = uint64(first)
    for position in range(uint64(first), uint64(last)):
        candidate = waiting[position]
        waiting[position] = waiting[divide]
        waiting[divide] = candidate
        divide += uint64(values[candidate] <= cut)
    return int(np.int64(divide))


@njit(cache=True, inline="always")
def _partition(
    source: np.ndarray, into: np.ndarray, goes_left: np.ndarray, start: int, middle: int, stop: int
) -> None:
    """Divide every feature's rows between the children, keeping them sorted."""
    # A child of one row is a leaf, and a leaf reads only the first feature's rows.
    for feature in range(1 if stop - start == 2 else len(source)):
        left, right = uint64(start), uint64(middle)
        for position in range(uint64(start), uint64(stop)):
            row = source[feature, position]
            is_left = uint64(goes_left[row])
            into[feature, right + is_left * (left - right)] = row
            left += is_left
            right += uint64(1) - is_left
