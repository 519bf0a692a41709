"""The tables of the `dataset` config group."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from labrun.data.config import PublishedTableConfig, UserTableConfig
from labrun.errors import ConfigError
from labrun.paths import absolute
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
    scale: Literal["auto", "linear", "log"] = "linear"

    @abstractmethod
    def load(self) -> Samples: ...


@dataclass(frozen=True, kw_only=True)
class PublishedTable(PublishedTableConfig, TableDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_published

        return load_published(self)


@dataclass(frozen=True, kw_only=True)
class UserTable(UserTableConfig, TableDataset):
    def load(self) -> Samples:
        from labrun.data.user_table import load_user_table

        return load_user_table(self)

    def files_checksum(self) -> str:
        from labrun.data.source import checksum

        if not (self.structure or self.structures):
            return checksum(absolute(self.path))
        from labrun.data.user_table import read_user_file

        return read_user_file(self, may_be_empty=True)[1].sha256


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

        return load_exercise(self.title, self.inputs, self.classes)


@dataclass(frozen=True, kw_only=True)
class Wine(TableDataset):
    def load(self) -> Samples:
        from labrun.data.builtin import load_from_sklearn

        return load_from_sklearn("wine", "A wine's cultivar from its chemistry")
