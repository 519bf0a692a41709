"""The config of the supervised-table task."""

from dataclasses import dataclass

from labrun.data.datasets import TableDataset
from labrun.data.splits import Split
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
