"""The config of the supervised-table task."""

from dataclasses import dataclass

from labrun.data.datasets import TableDataset
from labrun.data.splits import Split
from labrun.explain.config import Shap
from labrun.materials.config import Features
from labrun.models.base import TableModel
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task


@dataclass(frozen=True)
class Supervised(Task):
    dataset: TableDataset
    features: Features
    model: TableModel
    split: Split
    shap: Shap
    coverage: bool

    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.supervised.study import study

        return study(self, progress).result

    def validate(self, progress: Progress, n_folds: int) -> Result:
        from labrun.tasks.supervised.validate import validate

        return validate(self, progress, n_folds)

    def files_checksum(self) -> str:
        return self.dataset.files_checksum()
