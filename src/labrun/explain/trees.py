"""Exact SHAP values of our extra trees, and of scikit-learn's trees and forests."""

import functools
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import BaseDecisionTree

from labrun import cores
from labrun.explain.treeshap import LANES, add_tree_shap, path_extent, prune
from labrun.models.trees import forest
from labrun.models.trees.estimators import BaseExtraTrees

_BLOCKS_PER_CALL = 8
_FORESTS = (
    BaseExtraTrees,
    forest.Forest,
    BaseDecisionTree,
    ensemble.RandomForestRegressor,
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesRegressor,
    ensemble.ExtraTreesClassifier,
)
_BOOSTERS = (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier)


@dataclass(frozen=True)
class Tree:
    """A leaf has no left child (−1). `values` has a row an output, scaled for the ensemble."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    gap_goes_left: np.ndarray
    cover: np.ndarray
    values: np.ndarray

    @property
    def expected(self) -> np.ndarray:
        leaves = self.left < 0
        return (self.values[:, leaves] * self.cover[leaves]).sum(axis=1) / self.cover[0]


def supports(model: Any) -> bool:
    return isinstance(model, _FORESTS + _BOOSTERS)


def tree_shap(model: Any, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the model's SHAP values by row, feature and output, and its base values.

    A regressor has one output. A forest classifier has one for each class's probability, and a
    boosted classifier one for each of its log-odds.
    """
    if isinstance(model, _BOOSTERS):
        by_output = [
            _explain(trees, _from_booster, np.asarray(rows, np.float64))
            for trees in zip(*model._predictors, strict=True)
        ]
        values, bases = (np.concatenate(parts, axis=-1) for parts in zip(*by_output, strict=True))
        return values, bases + model._baseline_prediction.ravel()
    rows = np.asarray(rows, np.float32)  # as these trees see their input
    if isinstance(model, BaseExtraTrees):
        model = model.forest_
    if isinstance(model, forest.Forest):
        return _explain(model.trees, lambda t: _from_extra_tree(t, 1 / len(model.trees)), rows)
    members = [model] if isinstance(model, BaseDecisionTree) else model.estimators_
    return _explain(members, lambda member: _from_sklearn(member.tree_, 1 / len(members)), rows)


def _explain(
    members: Sequence[Any], convert: Callable[[Any], Tree], rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Explain the sum of the trees, converting one at a time to save memory.

    Threads share out the rows and, if those are few, groups of trees. The groups do not depend on
    the number of threads, so it changes no bit.
    """
    n_rows, n_features = rows.shape
    padded = np.pad(rows.astype(np.float64), [(0, -n_rows % LANES), (0, 0)])
    blocks = np.ascontiguousarray(padded.reshape(-1, LANES, n_features).transpose(0, 2, 1))
    n_groups = max(_BLOCKS_PER_CALL // len(blocks), 1)
    n_outputs = len(convert(members[0]).values)
    shap = np.zeros((n_groups, n_outputs, *blocks.shape))
    expected = np.zeros((len(members), n_outputs))

    def explain(job: tuple[int, slice]) -> None:
        group, part = job
        for number in range(group, len(members), n_groups):
            tree = convert(members[number])
            expected[number] = tree.expected
            for value, output in zip(tree.values, shap[group], strict=True):
                _add_tree(tree, value, blocks[part], output[part])

    size = min(_BLOCKS_PER_CALL, -(-len(blocks) * n_groups // cores.available()))
    parts = [slice(start, start + size) for start in range(0, len(blocks), size)]
    cores.thread_map(explain, itertools.product(range(n_groups), parts))
    values = shap.sum(axis=0).transpose(1, 3, 2, 0).reshape(-1, n_features, n_outputs)[:n_rows]
    return values, expected.sum(axis=0)


def _add_tree(tree: Tree, value: np.ndarray, blocks: np.ndarray, shap: np.ndarray) -> None:
    left, value = tree.left.copy(), value.copy()
    prune(left, tree.right, value)
    depth, distinct = path_extent(left, tree.right, tree.feature, blocks.shape[1])
    if depth:
        splits = left, tree.right, tree.feature, tree.threshold, tree.gap_goes_left
        rule = _quadrature((distinct + 1) // 2)
        add_tree_shap(*splits, tree.cover, value, depth, *rule, blocks, shap)


def _from_extra_tree(tree: forest.Tree, scale: float) -> Tree:
    is_leaf = tree.feature < 0
    return Tree(
        np.where(is_leaf, -1, np.arange(1, len(is_leaf) + 1)),
        tree.link.astype(np.int64),
        tree.feature.astype(np.int64),
        tree.threshold.astype(np.float64),
        tree.gap_goes_left,
        tree.n_samples.astype(np.float64),
        (tree.values.T * scale).take(tree.link * is_leaf, axis=1),
    )


def _from_sklearn(tree: Any, scale: float) -> Tree:
    return Tree(
        np.ascontiguousarray(tree.children_left),
        np.ascontiguousarray(tree.children_right),
        np.ascontiguousarray(tree.feature),
        np.ascontiguousarray(tree.threshold),
        tree.missing_go_to_left.astype(bool),
        np.ascontiguousarray(tree.weighted_n_node_samples),
        np.ascontiguousarray(tree.value.reshape(tree.node_count, -1).T * scale),
    )


def _from_booster(predictor: Any) -> Tree:
    nodes = predictor.nodes
    return Tree(
        np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.int64)),
        nodes["right"].astype(np.int64),
        nodes["feature_idx"].astype(np.int64),
        nodes["num_threshold"].copy(),
        nodes["missing_go_to_left"].astype(bool),
        nodes["count"].astype(np.float64),
        nodes["value"].copy()[None],
    )


@functools.cache
def _quadrature(n_points: int) -> tuple[np.ndarray, np.ndarray]:
    points, weights = np.polynomial.legendre.leggauss(n_points)
    return (points + 1) / 2, weights / 2
