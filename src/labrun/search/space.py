"""A search space of ranges, mixtures and rules. Its points are rows with a column a variable."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from labrun.errors import ConfigError
from labrun.search.mixtures import Mixture
from labrun.search.rules import Rule, unsatisfied
from labrun.search.variables import Levels, Range, Variable

_MOST_LISTED, _MOST_LISTED_IF_CONTINUOUS = 500_000, 5_000
_GENERATIONS = 60


@dataclass(frozen=True)
class SearchSpace:
    """In a point, a variable of names holds the position of its name."""

    variables: dict[str, Variable]
    mixtures: list[Mixture]
    rules: list[Rule]

    def columns(self, points: np.ndarray) -> dict[str, np.ndarray]:
        return {
            name: np.array(variable.names)[column.astype(int)] if variable.names else column
            for (name, variable), column in zip(self.variables.items(), points.T, strict=True)
        }

    def listed(self) -> np.ndarray | None:
        """Return every allowed point, or None if there are too many."""
        variables = list(self.variables.values())
        # The finest share of each mixture is what the others leave.
        rests = [max(self._places(m), key=lambda i: variables[i].count) for m in self.mixtures]
        free = [each for i, each in enumerate(variables) if i not in rests]
        is_continuous = any(isinstance(each, Range) and each.is_continuous for each in free)
        most = _MOST_LISTED_IF_CONTINUOUS if is_continuous else _MOST_LISTED
        if math.prod(each.count for each in free) > most:
            return None
        axes = [np.zeros(1) if i in rests else _values(each) for i, each in enumerate(variables)]
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
        for rest, mixture in zip(rests, self.mixtures, strict=True):
            left = mixture.total - points[:, self._places(mixture)].sum(axis=1)
            points[:, rest] = _nearest(variables[rest], left)
        return self._obeying(self._summing(points, required=True))

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return up to `count` different allowed points, spread over the space."""
        low, high = self._bounds()
        points = low + (high - low) * rng.random((2 * count, len(low)))
        for i, variable in enumerate(self.variables.values()):
            if variable.count < 100:  # rounding would halve the chance of the end values
                points[:, i] = rng.choice(_values(variable), len(points))
        for mixture in self.mixtures:
            places = self._places(mixture)
            shares = rng.exponential(size=(len(points), len(places)))
            # Good mixtures often leave ingredients out, so half of the points do.
            kept = np.where(rng.random(len(points)) < 0.5, 1, rng.uniform(0.1, 1, len(points)))
            shares *= rng.random(shares.shape) < kept[:, None]
            shares /= shares.sum(axis=1, keepdims=True).clip(1e-9)
            points[:, places] = low[places] + shares * (mixture.total - low[places].sum())
        first = points = self._summing(self._repaired(points, rng), required=True)
        # Where rules leave little room, the points that break them least have offspring.
        for _ in range(_GENERATIONS):
            violation = self._violations(points).sum(axis=0)
            if np.count_nonzero(violation == 0) >= count // 2:
                break
            parents = points[np.argsort(violation, kind="stable")[: count // 2]]
            points = _distinct(np.vstack([parents, self._varied(parents, count, 0.3, rng)]))
        return self._obeying(_distinct(np.vstack([first, points])))[:count]

    def near(
        self, points: np.ndarray, count: int, reach: float, rng: np.random.Generator
    ) -> np.ndarray:
        """Return up to `count` allowed points, within about `reach` of each range of these."""
        varied = _distinct(self._varied(points, count, reach, rng))
        return varied[~self._violations(varied).any(axis=0)]

    def _varied(
        self, points: np.ndarray, count: int, reach: float, rng: np.random.Generator
    ) -> np.ndarray:
        low, high = self._bounds()
        parents = points[rng.integers(len(points), size=count)]
        moves = rng.random(parents.shape) < rng.uniform(1 / len(low), 1, (count, 1))
        sizes = reach * 10 ** rng.uniform(-1.3, 0, (count, 1))
        # A coarse variable must sometimes move by a whole step.
        sizes = np.maximum(sizes, [0.5 / variable.count for variable in self.variables.values()])
        varied = parents + moves * sizes * (high - low) * rng.normal(size=parents.shape)
        for i, variable in enumerate(self.variables.values()):
            if variable.names:
                changes = rng.random(count) < 1 / max(len(low), 3)
                varied[:, i] = np.where(
                    changes, rng.integers(high[i] + 1, size=count), parents[:, i]
                )
        return self._summing(self._repaired(varied, rng))

    def _repaired(self, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Move each value to an allowed one, and bring each mixture back to its total."""
        variables, (low, high) = list(self.variables.values()), self._bounds()
        points = points.clip(low, high)
        for mixture in self.mixtures:
            places = self._places(mixture)
            for _ in places:  # shares at their lower bound stay there if the others can make do
                shares = points[:, places]
                lack = mixture.total - shares.sum(axis=1, keepdims=True)
                room = (shares - low[places] + 1e-12) * ((lack < 0) | (shares < high[places]))
                shares += lack * room / room.sum(axis=1, keepdims=True).clip(1e-300)
                points[:, places] = shares.clip(low[places], high[places])
        points = np.column_stack(list(map(_nearest, variables, points.T)))
        for mixture in self.mixtures:
            places = self._places(mixture)
            for i in [*rng.permutation(places), *places]:
                lack = (mixture.total - points[:, places].sum(axis=1)) * (points[:, i] != 0)
                points[:, i] = _nearest(variables[i], points[:, i] + lack)
        return points

    def _summing(self, points: np.ndarray, required: bool = False) -> np.ndarray:
        for mixture in self.mixtures:
            sums = points[:, self._places(mixture)].sum(axis=1)
            points = points[np.isclose(sums, mixture.total, rtol=1e-9, atol=0)]
            if required and not len(points):
                raise ConfigError(
                    f"Within candidates.ranges, the mixture of {', '.join(mixture.names)} cannot "
                    f"sum to {mixture.total:g}. Change the ranges or candidates.total, or set "
                    "candidates.mixture=[] if these columns are no mixture."
                )
        return points

    def _obeying(self, points: np.ndarray) -> np.ndarray:
        violations = self._violations(points)
        if violations.any(axis=0).all():
            raise unsatisfied(self.rules, violations)
        return points[~violations.any(axis=0)]

    def _violations(self, points: np.ndarray) -> np.ndarray:
        columns = self.columns(points)
        each = [rule.violation(columns) for rule in self.rules if len(points)]
        return np.reshape(each, (len(self.rules), len(points)))

    def _places(self, mixture: Mixture) -> list[int]:
        return [list(self.variables).index(name) for name in mixture.names]

    def _bounds(self) -> np.ndarray:
        ends = np.array([-np.inf, np.inf])
        return np.column_stack([_nearest(variable, ends) for variable in self.variables.values()])


def _values(variable: Variable) -> np.ndarray:
    if isinstance(variable, Range):
        steps = variable.low + variable.step * np.arange(variable.count + 1)
        return np.unique(_nearest(variable, steps))
    return np.array(variable.values, float)


def _nearest(variable: Variable, values: np.ndarray) -> np.ndarray:
    """Return the nearest allowed values."""
    if isinstance(variable, Levels):
        levels = _values(variable)
        return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]
    low, high, step = variable.low, variable.high, variable.step
    if variable.is_continuous:
        nearest = (np.round(values / step) * step).clip(low, high)
    else:
        nearest = low + step * np.round((values - low) / step).clip(0, variable.count - 1)
    return nearest.round(12 - math.ceil(math.log10(max(abs(low), abs(high))))) + 0.0


def _distinct(points: np.ndarray) -> np.ndarray:
    return points[~pd.DataFrame(points).duplicated().to_numpy()]
