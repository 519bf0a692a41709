"""Handing a sweep's jobs to the launcher plugin, and waiting until none is running."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from labrun.errors import SetupError, describe


class Launching:
    def __init__(self, context: HydraContext, function: TaskFunction, config: DictConfig) -> None:
        self._launcher = Plugins.instance().instantiate_launcher(context, function, config)
        self._settings = config.hydra.launcher
        self._is_slurm = self._settings._target_.endswith("SlurmLauncher")
        self._batch_size = config.hydra.sweeper.max_batch_size
        self._launched = 0

    def launch(self, jobs: Sequence[list[str]]) -> None:
        size = self._batch_size or (_largest_array() if self._is_slurm else len(jobs))
        for start in range(0, len(jobs), size):
            self._launch_batch(jobs[start : start + size])

    def _launch_batch(self, jobs: Sequence[list[str]]) -> None:
        earlier = self._slurm_jobs()
        try:
            self._launcher.launch(jobs, self._launched)
        except (Exception, KeyboardInterrupt) as error:
            submitted = [job for name, job in self._slurm_jobs().items() if name not in earlier]
            if isinstance(error, KeyboardInterrupt):
                for job in submitted:
                    job.cancel(check=False)
                raise
            if not submitted:
                raise SetupError(f"The launcher failed. {describe(error)}") from error
            # submitit gives up at the first job that dies, while the others are still running.
            for job in submitted:
                job.wait()
        self._launched += len(jobs)

    def _slurm_jobs(self) -> dict[str, Any]:
        if not self._is_slurm:
            return {}
        from submitit import SlurmJob

        pattern = Path(self._settings.submitit_folder)
        root = pattern.parent if "%" in pattern.name else pattern
        ids = (file.name.removesuffix("_submitted.pkl") for file in root.rglob("*_submitted.pkl"))
        return {job_id: SlurmJob(pattern, job_id) for job_id in ids}


def _largest_array() -> int:
    try:
        settings = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
    except OSError as error:
        raise SetupError(f"Slurm is not on this machine: {error}.") from error
    limits = re.findall(r"(?:MaxArraySize += |max_array_tasks=)(\d+)", settings.stdout)
    return max(min(map(int, limits), default=1000), 1)
