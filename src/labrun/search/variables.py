"""The values that one variable of a search space may take, as `candidates.ranges` gives them."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from labrun.errors import ConfigError


@dataclass(frozen=True)
class Range:
    """From `low` to `high` in steps. A continuous range has fine steps, at round numbers."""

    low: float
    high: float
    step: float
    is_continuous: bool = False
    names: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def continuous(cls, low: float, high: float) -> "Range":
        """Take the power of ten that makes 200 to 2,000 steps."""
        return cls(low, high, 10.0 ** math.floor(math.log10((high - low) / 200)), True)

    @property
    def count(self) -> float:
        return ((self.high - self.low) / self.step + 1e-9) // 1 + 1


@dataclass(frozen=True)
class Levels:
    """Numbers in rising order, which may be the positions of `names`."""

    values: tuple[float, ...]
    names: tuple[str, ...] = ()

    @property
    def count(self) -> float:
        return len(self.values)


Variable = Range | Levels


def parse_variable(name: str, given: Any) -> Variable:
    setting = f"candidates.ranges.{name}"
    match given:
        case {"values": [*values], **others} if values and not others:
            if all(map(_is_number, values)):
                return Levels(tuple(sorted(set(values))))
            if all(isinstance(value, str | int | float) for value in values):
                words = tuple(dict.fromkeys(map(str, values)))
                return Levels(tuple(range(len(words))), words)
        case [*names] if any(isinstance(item, str | bool) for item in names):
            return parse_variable(name, {"values": names})
        case [value] if _is_number(value):
            return Levels((value,))
        case [low, high, *rest] if len(rest) < 2 and all(map(_is_number, given)) and low <= high:
            if low == high:
                return Levels((low,))
            if not rest:
                return Range.continuous(low, high)
            if rest[0] > (high - low) * (1 + 1e-9):
                raise ConfigError(
                    f"{setting} goes from {low} to {high} in steps of {rest[0]}, which is wider "
                    f"than the range. For these three levels, write {{values:{given}}}."
                )
            if rest[0] > 0:
                return Range(low, high, rest[0])
        case value if isinstance(value, str | bool) or _is_number(value):
            return parse_variable(name, {"values": [value]})
    raise ConfigError(
        f"{setting} must be [from,to], [from,to,step] as in [0,0.3,0.01], levels as in "
        f"{{values:[90,105,120]}}, names as in [Ca,Sr,Ba], or one value, not {given!r}."
    )


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
