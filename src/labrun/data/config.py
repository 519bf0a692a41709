"""The settings that the readers of tables take."""

from dataclasses import dataclass, field
from typing import Literal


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


@dataclass(frozen=True, kw_only=True)
class UserTableConfig:
    path: str
    sheet: str | None
    formula: str | None
    target: str | None
    kind: Literal["auto", "regression", "classification"]
    inputs: list[str] | None
    ignore: list[str]
    group: str | None
    target_above: float | None
