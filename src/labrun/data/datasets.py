"""The `dataset` config group, for tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from labrun.schema import Several

if TYPE_CHECKING:
    from labrun.data.samples import Samples


@dataclass(frozen=True, kw_only=True)
class TableDataset(ABC):
    n_rows: Several | None
    final_y_is_yttrium: bool = False

    @abstractmethod
    def load(self) -> Samples: ...


@dataclass(frozen=True, kw_only=True)
class PublishedTable(TableDataset):
    """A file with a fixed address and checksum."""

    title: str
    credit: str
    file: str
    url: str
    sha256: str
    target: str
    unit: str = ""
    formula: str | None = None
    inputs: list[str] = field(default_factory=list)

    def load(self) -> Samples:
        from labrun.data.builtin import load_published

        return load_published(self)


@dataclass(frozen=True, kw_only=True)
class Enthalpies(TableDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_enthalpies

        return load_enthalpies()
