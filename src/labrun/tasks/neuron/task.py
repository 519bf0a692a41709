"""The neuron task."""

from dataclasses import dataclass

from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.base import Task
from labrun.tasks.neuron.config import NeuronConfig


@dataclass(frozen=True)
class NeuronTask(NeuronConfig, Task):
    def run(self, progress: Progress) -> Result:
        with progress.stage("imports"):
            from labrun.tasks.neuron.lesson import teach

        return teach(self, progress)
