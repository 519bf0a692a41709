"""What a search optimises: goals for some measured columns, and limits on some."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, ndtr

from labrun.data.tables.columns import find_column, without_unit
from labrun.errors import ConfigError
from labrun.models.scales import is_log_scale
from labrun.search.config import Goal, SearchConfig
from labrun.search.pareto import is_on_front


@dataclass(frozen=True)
class Outcome:
    """A measured column, with a goal, limits or both."""

    name: str
    goal: Goal | None = None
    low: float = -math.inf
    high: float = math.inf
    is_log: bool = False
    """Whether the goal, the limits and the forecasts are logarithms, to base 10."""

    def on_scale(self, scale: str, values: np.ndarray) -> Self:
        """Follow `dataset.scale`, given the measured values. `log` binds only the targets."""
        setting = scale if self.goal is not None else "auto"
        if scale == "linear" or not is_log_scale(setting, pd.Series(values, name=self.name)):
            return self
        logged = replace(self, is_log=True)
        return replace(
            logged,
            goal=self.goal if isinstance(self.goal, str | None) else logged.scaled(self.goal),
            low=logged.scaled(self.low) if self.low > -math.inf else self.low,
            high=logged.scaled(self.high),
        )

    def scaled(self, values: Any) -> Any:
        return np.log10(np.maximum(values, 1e-300)) if self.is_log else values

    def in_unit(self, mean: Any, spread: Any) -> tuple[Any, Any]:
        """Undo the log: return the median, and half the width of one spread to either side."""
        if not self.is_log:
            return mean, spread
        return 10**mean, (10 ** (mean + spread) - 10 ** (mean - spread)) / 2

    @property
    def is_limited(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def direction(self) -> int:
        """1 if higher values are better, −1 if lower ones are, and 0 if neither."""
        if self.goal is None:
            return (self.high == math.inf) - (self.low == -math.inf)
        return {"max": 1, "min": -1}.get(str(self.goal), 0)

    @property
    def aim(self) -> str:
        word = {1: "highest", -1: "lowest"}.get(self.direction)
        quantity = without_unit(self.name)[0]
        return f"the {word} {quantity}" if word else f"the {quantity} nearest to {self.goal:g}"

    @property
    def limits(self) -> str:
        ends = (("at least", self.low), ("at most", self.high))
        return f"{self.name} " + " and ".join(f"{a} {x:g}" for a, x in ends if math.isfinite(x))

    def merit(self, values: np.ndarray) -> np.ndarray:
        """Return the values on a scale where higher is better."""
        return self.direction * values if self.direction else -abs(values - self.goal)

    def expected_excess(self, mean: np.ndarray, spread: np.ndarray, level: Any) -> np.ndarray:
        """Return the expected amount by which the merit of a normal variable exceeds the level."""
        if self.direction:
            return _expected_positive(self.direction * mean - level, spread)
        # As a function of the value, the excess is a triangle: the sum of three ramps.
        distance, width = -abs(mean - self.goal), np.maximum(-level, 0)
        ramps = [_expected_positive(distance + side * width, spread) for side in (1, 0, -1)]
        return (ramps[0] - 2 * ramps[1] + ramps[2]).clip(0)

    def log_chance(self, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Return the log of the probability that a normal variable is within the limits."""
        with np.errstate(all="ignore"):
            below, above = (self.low - mean) / spread, (self.high - mean) / spread
            # The lower tail keeps its digits where the upper one would round to 1.
            far, near = log_ndtr(np.where(below > 0, [-above, -below], [below, above]))
            certain = np.log((self.low <= mean) & (mean <= self.high), dtype=float)
            logs = near + np.log(-np.expm1(far - near))
        return np.where(np.isnan(logs) | (spread == 0), certain, logs)


@dataclass(frozen=True)
class Objective:
    """Outcomes with a goal come first. Values have a column an outcome, with NaN for gaps."""

    outcomes: tuple[Outcome, ...]

    @classmethod
    def of(cls, table: pd.DataFrame, targets: list[str], sl: SearchConfig) -> Self:
        """Find the columns of the table that the targets and `sl.limits` name."""
        names = [find_column(table, name, "dataset.target") for name in targets]
        if len(set(names)) < len(names):
            raise ConfigError("dataset.target names a column twice.")
        outcomes = {name: Outcome(name, goal) for name, goal in zip(names, sl.goals, strict=False)}
        for typed, (low, high) in sl.limits.items():
            name = find_column(table, typed, "sl.limits")
            bounds = -math.inf if low is None else low, math.inf if high is None else high
            outcomes[name] = Outcome(name, outcomes.get(name, Outcome(name)).goal, *bounds)
        return cls(tuple(outcomes.values()))

    @property
    def names(self) -> list[str]:
        return [outcome.name for outcome in self.outcomes]

    @property
    def targets(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.goal is not None]

    @property
    def aim(self) -> str:
        aims = " and ".join(target.aim for target in self.targets)
        limits = ", ".join(each.limits for each in self.outcomes if each.is_limited)
        return f"{aims}, with {limits}" if limits else aims

    @property
    def is_plain(self) -> bool:
        """Whether it maximises or minimises one column, without limits."""
        first, *others = self.outcomes
        return not others and not first.is_limited and first.direction != 0

    def scaled(self, values: np.ndarray) -> np.ndarray:
        return np.column_stack([each.scaled(values[:, i]) for i, each in enumerate(self.outcomes)])

    def merits(self, values: np.ndarray) -> np.ndarray:
        return np.stack([each.merit(values[..., i]) for i, each in enumerate(self.targets)], -1)

    def counts(self, values: np.ndarray) -> np.ndarray:
        """Return whether each row has every outcome measured, and within its limits."""
        low, high = np.transpose([(each.low, each.high) for each in self.outcomes])
        return ((values >= low) & (values <= high)).all(axis=-1)

    def best_rows(self, values: np.ndarray) -> np.ndarray:
        """Return whether each row is on the Pareto front of the rows within the limits."""
        best = self.counts(values)
        best[best] = is_on_front(self.merits(values[best]))
        return best


MAXIMISE = Objective((Outcome("value", "max"),))


def _expected_positive(mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    z = (mean / np.maximum(spread, 1e-100)).clip(-40, 40)
    return mean * ndtr(z) + spread * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
