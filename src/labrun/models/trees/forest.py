"""A fitted forest of extra trees, without scikit-learn's checks of its input."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit, uint64

from labrun import cores
from labrun.models.trees.growing import grow_tree
from labrun.models.trees.simd import LANES
from labrun.models.trees.splitting import NOISE

_CELLS_FOR_THREADS = 10_000  # with less work for a tree, handing it to a thread takes longer
_ROWS_AT_ONCE = 2048


class Tree(NamedTuple):
    """Nodes are in preorder, so a left child follows its parent. A leaf's feature is −1.

    `link` is a split's right child, or a leaf's row of `values`.
    """

    feature: np.ndarray
    threshold: np.ndarray
    gap_goes_left: np.ndarray
    link: np.ndarray
    n_samples: np.ndarray
    values: np.ndarray

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return each row's value or class probabilities. `rows` is C-ordered float32."""
        return self.values.take(_descend(*self[:4], rows), axis=0)


@dataclass(frozen=True)
class Forest:
    trees: list[Tree]
    importances: np.ndarray
    """Each feature's share of a tree's decrease in impurity, averaged over the trees."""

    @classmethod
    def grow(
        cls,
        rows: np.ndarray,
        target: np.ndarray,
        n_trees: int,
        n_tried: int,
        seed: int,
        *,
        n_classes: int = 0,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
    ) -> Self:
        """`n_tried` features are tried at each split. With classes, `target` holds their codes."""
        n_rows, n_features = rows.shape
        blocks, rng = _in_blocks(rows), np.random.default_rng(seed)
        noise = rng.random(NOISE + LANES, np.float32)
        # Dividing by a power of two is exact, and keeps the squares of huge targets finite.
        unit = 1.0 if n_classes else np.ldexp(0.5, np.frexp(np.abs(target).max())[1])
        scaled = np.asarray(target, float) / unit
        order = np.argsort(target, kind="stable") if n_classes else np.arange(n_rows)
        limits = max(int(n_tried), 1), int(max_depth or n_rows), int(min_samples_leaf)
        shared = blocks, scaled, n_classes, order.astype(np.uint32), limits, noise
        kinds = np.int32, np.float32, np.bool_, np.int32, np.int32
        indicators, gains = np.eye(n_classes, max(n_classes, 1)), np.zeros((n_trees, n_features))
        states = rng.integers(2**64, size=n_trees, dtype=np.uint64)

        def grow_one(number: int) -> Tree:
            nodes = [np.empty(2 * n_rows, kind) for kind in kinds]
            values = np.empty((n_classes + n_rows, max(n_classes, 1)))
            values[:n_classes] = indicators
            n_nodes, n_values = grow_tree(*shared, states[number], (*nodes, values), gains[number])
            return Tree._make([*(a[:n_nodes].copy() for a in nodes), values[:n_values] * unit])

        each = cores.thread_map if n_rows * max(n_features, LANES) >= _CELLS_FOR_THREADS else map
        trees = list(each(grow_one, range(n_trees)))
        return cls(trees, _shares(_shares(gains).sum(axis=0)))

    def tree_predictions(self, rows: np.ndarray) -> np.ndarray:
        """Return a regression's predictions, by tree and row."""
        rows = np.ascontiguousarray(rows, np.float32)
        each = cores.thread_map if len(rows) * LANES >= _CELLS_FOR_THREADS else map
        return np.array(list(each(lambda tree: tree.predict(rows)[:, 0], self.trees)))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """Return the mean over the trees, by row and output."""
        rows = np.ascontiguousarray(rows, np.float32)

        def mean(part: np.ndarray) -> np.ndarray:
            return np.asarray(sum(tree.predict(part) for tree in self.trees)) / len(self.trees)

        parts = np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)
        return np.concatenate(cores.thread_map(mean, parts))


def _shares(gains: np.ndarray) -> np.ndarray:
    total = gains.sum(axis=-1, keepdims=True)
    return gains / np.where(total > 0, total, 1)


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    """Lay the table out by block of features, row and lane, aligned to the cache's lines."""
    n_rows, n_features = rows.shape
    width = min(n_features, LANES)
    size = -(-n_features // LANES) * n_rows * width
    memory = np.zeros(size + 2 * LANES, np.float32)  # room to align, and to load past the end
    flat = memory[-memory.ctypes.data // 4 % LANES :]
    for number, block in enumerate(flat[:size].reshape(-1, n_rows, width)):
        columns = rows[:, number * LANES : (number + 1) * LANES]
        block[:, : columns.shape[1]] = columns
    return flat


@njit(cache=True, nogil=True)
def _descend(
    feature: np.ndarray,
    threshold: np.ndarray,
    gap_goes_left: np.ndarray,
    link: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """Return the `link` of each row's leaf.

    All rows step down one level at a time, so that the processor overlaps their memory reads.
    """
    node = np.zeros(len(rows), np.uint32)
    moving = np.arange(len(rows)).astype(np.uint32)
    n_moving = uint64(len(rows) if feature[0] >= 0 else 0)
    while n_moving:
        n_moved, n_moving = n_moving, uint64(0)
        for i in range(n_moved):
            row = moving[i]
            at = node[row]
            x = rows[row, uint64(feature[at])]
            goes_right = uint64(not ((x <= threshold[at]) | ((x != x) & gap_goes_left[at])))
            left = uint64(at) + uint64(1)
            node[row] = child = left + goes_right * (uint64(link[at]) - left)
            moving[n_moving] = row
            n_moving += uint64(feature[child] >= 0)
    for row in range(len(rows)):
        node[row] = link[node[row]]
    return node
