"""labrun's sweeper and launcher. Every Hydra application imports this module, so it is light."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper

if TYPE_CHECKING:
    from labrun.runner.job import Run


class LabrunSweeper(Sweeper):
    """Its settings are read from the config, where each job's are too."""

    def __init__(self, **settings: Any) -> None: ...

    def setup(self, **application: Any) -> None:
        self._application = application

    def run(self, arguments: list[str]) -> "Run":
        from labrun.sweeps.sweeper import run_sweep

        return run_sweep(arguments, **self._application)

    def sweep(self, arguments: list[str]) -> "Run":
        from labrun.sweeps.sweeper import show_sweep

        show_sweep(parent := self.run(arguments))
        return parent


class LocalLauncher(Launcher):
    def __init__(self, workers: int | None) -> None:
        self._workers = workers

    def setup(self, **application: Any) -> None:
        from labrun.sweeps.pool import LocalPool

        self._pool = LocalPool(self._workers, **application)

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        return self._pool.launch(job_overrides, initial_job_idx)
