"""The suggestion task, which `conf/task/suggest.yaml` names."""

from dataclasses import dataclass

from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task
from labrun.tasks.suggest.config import SuggestConfig


@dataclass(frozen=True)
class Suggest(SuggestConfig, Task):
    conditional_settings = ("features",)

    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.suggest.recommend import recommend

        return recommend(self, progress)
