"""Statistics of repeated searches of one pool."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labrun.intervals import mean_with_interval
from labrun.search.objective import Objective
from labrun.search.pareto import OpenRegion

TOP_SHARE = 0.05


@dataclass(frozen=True)
class Trajectory:
    """One search. `merit` is the whole pool's, and higher is better."""

    merit: np.ndarray
    start: np.ndarray
    picked: np.ndarray

    @property
    def found_best(self) -> bool:
        return self.merit[self.picked].max() == self.merit.max()

    @property
    def evaluations(self) -> int:
        """The picks up to the first optimum, or all of them if the budget ran out before it."""
        return int(self.merit[self.picked].argmax()) + 1 if self.found_best else len(self.picked)

    def by_chance(self, budget: int | None) -> float:
        """Return the mean of `evaluations` for random search under the same budget."""
        candidates = len(self.merit) - len(self.start)
        optima, missed = np.count_nonzero(self.merit == self.merit.max()), np.arange(candidates)
        if not budget:
            return (candidates + 1) / (optima + 1)
        still_missing = np.cumprod((1 - optima / (candidates - missed)).clip(0))
        return float(1 + still_missing[: budget - 1].sum())

    def best_so_far(self) -> np.ndarray:
        return np.maximum.accumulate([self.merit[self.start].max(), *self.merit[self.picked]])

    def top_found(self) -> np.ndarray:
        """Return, from before the first pick, the share of the unknown top 5% that is found."""
        allowed = np.sort(self.merit[np.isfinite(self.merit)])
        edge = allowed[-max(round(TOP_SHARE * len(self.merit)), 1) :][0]
        unknown = np.count_nonzero(np.delete(self.merit, self.start) >= edge)
        return np.cumsum([0, *(self.merit[self.picked] >= edge)]) / unknown

    def enhancement(self) -> float:
        """Return the top materials found, over those that as many random picks would find."""
        return self.top_found()[-1] * (len(self.merit) - len(self.start)) / len(self.picked)


def hypervolume_shares(
    objective: Objective, values: np.ndarray, start: np.ndarray, picked: np.ndarray
) -> np.ndarray:
    """Return, from before the first pick, the share of the pool's hypervolume that is found.

    The reference point is the pool's worst value of each target.
    """
    merits = objective.merits(values)
    reference = merits.min(axis=0)
    merits = np.where(objective.counts(values)[:, None], merits, reference)
    region = OpenRegion(reference)
    found = np.cumsum([region.add_all(merits[start]), *map(region.add, merits[picked])])
    whole = found[-1] + region.add_all(merits)
    return found / whole if whole else np.ones(len(found))


def padded(curves: list[np.ndarray]) -> np.ndarray:
    """Stack curves. One that has ended stays where it ended, so that no search drops out."""
    length = max(map(len, curves))
    return np.array([np.pad(curve, (0, length - len(curve)), "edge") for curve in curves])


def paired_differences(counts: pd.DataFrame, column: str) -> pd.DataFrame:
    """Compare each two strategies on one feature set, repeat by repeat: they share their starts."""
    rows = []
    for features, group in counts.groupby("features", sort=False):
        by_repeat = group.pivot(index="repeat", columns="strategy", values=column)
        for first, second in itertools.combinations(group.strategy.unique(), 2):
            difference = mean_with_interval(by_repeat[first] - by_repeat[second])
            rows.append(
                {"features": features, "first": first, "second": second, **difference._asdict()}
            )
    return pd.DataFrame(rows).rename(columns={"mean": "difference"})
