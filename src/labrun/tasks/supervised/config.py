"""The config of the supervised-table task."""

from dataclasses import dataclass

from labrun import paths
from labrun.data.datasets import TableDataset, UserTable
from labrun.data.source import checksum, digest
from labrun.data.splits import Given, Split
from labrun.errors import ConfigError
from labrun.explain.config import Shap
from labrun.materials.config import Features
from labrun.models.base import TableModel
from labrun.schema import Seed


@dataclass(frozen=True)
class SupervisedConfig:
    seed: Seed
    dataset: TableDataset
    features: Features
    model: TableModel
    split: Split
    shap: Shap
    coverage: bool

    def __post_init__(self) -> None:
        if isinstance(split := self.split, Given) and not (
            isinstance(self.dataset, UserTable) and (split.test or split.column)
        ):
            raise ConfigError(
                "split=given needs your own table, with split.test=FILE or split.column=NAME."
            )

    def data_checksum(self) -> str:
        """Return a checksum of the user's table, together with its test file if it has one."""
        own = self.dataset.files_checksum()
        if isinstance(self.split, Given) and self.split.test:
            return digest([own, checksum(paths.absolute(self.split.test))])
        return own
