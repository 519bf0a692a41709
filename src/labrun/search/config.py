"""The `sl` settings that replays and real campaigns share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from labrun.errors import ConfigError
from labrun.schema import Count

if TYPE_CHECKING:
    from labrun.search.loop import Searcher
    from labrun.search.surrogates import Surrogate


@dataclass(frozen=True)
class SearchConfig:
    strategies: list[Literal["auto", "mei", "mli", "mu", "ei", "ucb", "thompson", "random"]]
    goal: Literal["max", "min"]
    n_fits: Count
    batch_size: Count

    def __post_init__(self) -> None:
        if not self.strategies:
            raise ConfigError("sl.strategies is empty. Try sl.strategies=[auto].")

    @property
    def sign(self) -> int:
        """What turns the target into a merit, of which more is better."""
        return 1 if self.goal == "max" else -1

    def searcher(self, strategy: str, surrogate: Surrogate) -> Searcher:
        from labrun.search.loop import Searcher
        from labrun.search.strategies import SCORES
        from labrun.search.surrogates import Blend

        if strategy == "auto":
            return Searcher(Blend(), SCORES[strategy], 1, self.batch_size)
        return Searcher(surrogate, SCORES[strategy], self.n_fits, self.batch_size)
