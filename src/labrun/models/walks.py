"""Rows that turn into another row one feature at a time, as permutation SHAP asks for them.

Each step differs from the one before in a single feature. So a distance needs one term updated,
and a tree one descent for a whole range of steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit

from labrun.models.trees.forest import Tree


@dataclass(frozen=True)
class Walks:
    """Walk w starts at `starts[w]`. From step `turns[w, f]` on, its feature f is that of `end`.

    Of the features that differ, at most one turns at each step.
    """

    starts: np.ndarray
    end: np.ndarray
    turns: np.ndarray
    n_steps: int

    def columns(self, kept: np.ndarray) -> Self:
        starts, turns = (array.compress(kept, axis=1) for array in (self.starts, self.turns))
        return replace(self, starts=starts, end=self.end[kept], turns=turns)

    def tree_predictions(self, trees: list[Tree]) -> Iterator[np.ndarray]:
        """Yield each tree's predictions, by output, for all steps of one walk after another."""
        starts, end = (np.ascontiguousarray(a, np.float32) for a in (self.starts, self.end))
        for tree in trees:
            leaves = _descend(
                tree.feature, tree.threshold, tree.link, starts, end, self.turns, self.n_steps
            )
            yield tree.values.take(leaves.ravel(), axis=0)

    def distances(self, points: np.ndarray, is_euclidean: bool) -> Iterator[np.ndarray]:
        """Yield each walk's distances, by step and point, in one reused array.

        They are Euclidean, or else Manhattan distances.
        """
        by_feature, end = np.ascontiguousarray(points.T), self.end.astype(np.float32)
        at_end = (np.square if is_euclidean else np.abs)(points - end).sum(axis=1)
        table = np.empty((self.n_steps, len(points)), np.float32)
        for start, turns in zip(self.starts.astype(np.float32), self.turns, strict=True):
            table[-1] = at_end
            if len(end):
                _fill_backwards(by_feature, start, end, turns, table, is_euclidean)
            # Rounding can leave a square just below zero.
            yield np.sqrt(np.abs(table, out=table), out=table) if is_euclidean else table


class PredictsWalks(ABC):
    """A model that predicts the steps of permutation SHAP faster than it would row by row."""

    @abstractmethod
    def predict_walks(self, walks: Walks) -> np.ndarray:
        """Return predictions, or class probabilities, for all steps of one walk after another."""


@njit(cache=True, nogil=True)
def _descend(
    feature: np.ndarray,
    threshold: np.ndarray,
    link: np.ndarray,
    starts: np.ndarray,
    end: np.ndarray,
    turns: np.ndarray,
    n_steps: int,
) -> np.ndarray:
    """Return the `link` of each step's leaf. The rows have no gaps."""
    leaves = np.empty((len(starts), n_steps), np.int64)
    for walk in range(len(starts)):
        step = 0
        while step < n_steps:
            node, until = 0, n_steps  # the path holds until a feature on it changes sides
            while feature[node] >= 0:
                column, cut = feature[node], threshold[node]
                turn, goes_left = turns[walk, column], end[column] <= cut
                if step < turn and goes_left != (starts[walk, column] <= cut):
                    goes_left, until = not goes_left, min(until, turn)
                node = node + 1 if goes_left else link[node]
            leaves[walk, step:until] = link[node]
            step = until
    return leaves


@njit(cache=True, nogil=True)
def _fill_backwards(
    by_feature: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    turns: np.ndarray,
    table: np.ndarray,
    squared: bool,
) -> None:
    """Given the last step's sums of absolute or squared differences, undo each turn in order."""
    turning = np.zeros(len(table), np.int64)
    before = np.full(len(table), end[0])  # a step at which nothing turns changes nothing
    for feature in range(len(turns)):
        if start[feature] != end[feature]:
            turning[turns[feature]], before[turns[feature]] = feature, start[feature]
    for step in range(len(table) - 1, 0, -1):
        points, old, new = by_feature[turning[step]], before[step], end[turning[step]]
        later, earlier = table[step], table[step - 1]
        if squared:
            for i in range(len(points)):
                earlier[i] = later[i] + (old - new) * (old + new - points[i] - points[i])
        else:
            for i in range(len(points)):
                earlier[i] = later[i] + (abs(old - points[i]) - abs(new - points[i]))
