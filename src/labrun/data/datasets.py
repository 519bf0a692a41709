"""The tables of the `dataset` config group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from labrun.errors import ConfigError
from labrun.schema import Several

if TYPE_CHECKING:
    from labrun.data.samples import Samples


@dataclass(frozen=True, kw_only=True)
class Dataset:
    n_rows: Several | None = None

    def files_checksum(self) -> str:
        """Return a checksum of the user's files. Built-in data is pinned by its config."""
        return ""


@dataclass(frozen=True, kw_only=True)
class TableDataset(Dataset, ABC):
    final_y_is_yttrium: bool = False
    nominal: bool = False
    drop_incomplete: bool = False
    keep_twins_together: bool = False
    course_ranking: bool = False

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
    names: str | None = None
    inputs: list[str] = field(default_factory=list)

    def load(self) -> Samples:
        from labrun.data.builtin import load_published

        return load_published(self)


@dataclass(frozen=True, kw_only=True)
class UserTable(TableDataset):
    path: str
    sheet: str | None
    formula: str | None
    target: str | None
    kind: Literal["auto", "regression", "classification"]
    inputs: list[str] | None
    ignore: list[str]
    group: str | None
    target_above: float | None

    def load(self) -> Samples:
        from labrun.data.user_table import load_user_table

        return load_user_table(self)

    def files_checksum(self) -> str:
        from labrun.data.source import checksum

        return checksum(Path(self.path).expanduser())


@dataclass(frozen=True, kw_only=True)
class Enthalpies(TableDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_enthalpies

        return load_enthalpies()


@dataclass(frozen=True, kw_only=True)
class Exercise(TableDataset):
    """A handful of examples, written out in the config."""

    title: str
    inputs: list[list[int | float | str]]
    classes: list[int | str]

    def __post_init__(self) -> None:
        if len(self.inputs) != len(self.classes) or len({len(row) for row in self.inputs}) != 1:
            raise ConfigError(
                "dataset.inputs needs a row of one length for each of dataset.classes."
            )

    def load(self) -> Samples:
        from labrun.data.builtin import load_exercise

        return load_exercise(self)


@dataclass(frozen=True, kw_only=True)
class Wine(TableDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_from_sklearn

        return load_from_sklearn("wine", "A wine's cultivar from its chemistry")
