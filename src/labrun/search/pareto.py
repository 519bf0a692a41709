"""Pareto fronts and hypervolumes. Points have a column an objective, and higher is better."""

import numpy as np


def is_on_front(points: np.ndarray) -> np.ndarray:
    """Return whether no other point is as good in every objective, and better in one."""
    on_front, waiting = np.zeros(len(points), bool), np.lexsort(-points.T)
    while len(waiting):
        others, best = points[waiting], points[waiting[0]]
        on_front[waiting[(others == best).all(axis=1)]] = True
        waiting = waiting[(others > best).any(axis=1)]
    return on_front


class OpenRegion:
    """The space above a reference point that no point dominates yet, as disjoint boxes."""

    def __init__(self, reference: np.ndarray) -> None:
        self.low = np.array([reference], float)
        self.high = np.full_like(self.low, np.inf)

    def add(self, point: np.ndarray) -> float:
        """Take out what the point dominates, and return the volume of that."""
        is_cut = (point > self.low).all(axis=1)
        low, high = self.low[is_cut], self.high[is_cut]
        volume = (np.minimum(point, high) - low).prod(axis=1).sum()
        lows, highs = [self.low[~is_cut]], [self.high[~is_cut]]
        for axis, value in enumerate(point):
            reaches_past = high[:, axis] > value
            lows.append(low[reaches_past])
            highs.append(high[reaches_past])
            lows[-1][:, axis], high[reaches_past, axis] = value, value
        self.low, self.high = np.concatenate(lows), np.concatenate(highs)
        return float(volume)

    def add_all(self, points: np.ndarray) -> float:
        front = points[is_on_front(points)]
        return sum(map(self.add, front[np.argsort(-front[:, 0])]))  # this order makes few boxes


def hypervolume(points: np.ndarray, reference: np.ndarray) -> float:
    return OpenRegion(reference).add_all(points)
