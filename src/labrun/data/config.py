"""The settings that the readers of tables take."""

from dataclasses import dataclass, field
from typing import Literal

from labrun.errors import ConfigError

Name = str | int | float
"""A column may be headed 2024."""


@dataclass(frozen=True, kw_only=True)
class PublishedTableConfig:
    """A file with a fixed address and checksum."""

    title: str
    credit: str
    file: str
    url: str
    sha256: str
    target: str
    unit: str = ""
    formula: str | None = None
    names: str | None = None
    inputs: list[str] = field(default_factory=list)
    structure: str | None = None


@dataclass(frozen=True, kw_only=True)
class UserTableConfig:
    path: str
    sheet: str | None
    formula: str | None
    target: Name | list[Name] | None
    kind: Literal["auto", "regression", "classification"]
    inputs: list[str] | None
    ignore: list[str]
    group: str | None
    target_above: float | None
    encoding: str | None = None
    decimal: Literal["auto", "point", "comma"] = "auto"
    amounts: Literal["atoms", "weight"] | None = None
    structure: str | None = None
    structures: str | None = None

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise ConfigError(
                f"dataset.encoding={self.encoding} is unknown. Try utf-8, shift_jis, gbk or cp1251."
            ) from None

    @property
    def targets(self) -> list[str]:
        names = self.target if isinstance(self.target, list) else [self.target]
        return [str(name) for name in names if name not in (None, "")]
