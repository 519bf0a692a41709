"""The `sl` settings that replays and real campaigns share."""

from dataclasses import dataclass
from typing import Any, Literal

from labrun.errors import ConfigError
from labrun.schema import Count
from labrun.targets import locate

STRATEGIES = {
    "auto": "expected improvement at first, and later a high upper bound",
    "mei": "the best predicted value",
    "mli": "the likeliest improvement",
    "mu": "the most uncertain prediction",
    "ei": "the highest expected improvement",
    "ucb": "the highest upper bound",
    "thompson": "the best draw from the forecasts",
    "random": "any candidate",
}
"""What each built-in strategy picks."""

MAX_TARGETS = 5

Goal = Literal["max", "min"] | float


@dataclass(frozen=True)
class SearchConfig:
    strategies: list[str]
    goal: Goal | list[Goal]
    limits: dict[str, Any]
    n_fits: Count
    batch_size: Count

    def __post_init__(self) -> None:
        if not self.strategies:
            raise ConfigError("sl.strategies is empty. Try sl.strategies=[auto].")
        for name in self.strategies:
            if name not in STRATEGIES and not ("." in name and callable(locate(name))):
                raise ConfigError(
                    f"Each of sl.strategies must be one of {', '.join(STRATEGIES)}, or a function "
                    f"of your own as module.function, not {name!r}."
                )
        for name, bounds in self.limits.items():
            match bounds:
                case [None, int() | float()] | [int() | float(), None]:
                    continue
                case [int() | float() as low, int() | float() as high] if low < high:
                    continue
            raise ConfigError(
                f"sl.limits.{name} must be [lowest,highest], with null for an open end as in "
                f"[null,200], not {bounds!r}."
            )

    @property
    def goals(self) -> list[Goal]:
        return self.goal if isinstance(self.goal, list) else [self.goal]

    def check_targets(self, targets: list[str]) -> None:
        count = max(len(targets), 1)
        if count > MAX_TARGETS:
            raise ConfigError(f"dataset.target has more than the limit of {MAX_TARGETS} targets.")
        if len(self.goals) != count:
            example = ",".join((["max", "min"] * count)[:count])
            raise ConfigError(
                f"sl.goal needs as many goals as there are targets, as in sl.goal=[{example}]. "
                "A goal is max, min or a value to match."
            )
