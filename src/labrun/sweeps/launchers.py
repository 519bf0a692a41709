"""Where a sweep's jobs run: in worker processes here, or through one of Hydra's launchers."""

import copy
import functools
import gc
import queue
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from labrun import cores
from labrun.config import loader
from labrun.config.job import Job, with_hydra
from labrun.errors import SetupError, describe
from labrun.progress import Progress
from labrun.runner.job import execute
from labrun.runner.recorder import Recorder
from labrun.runner.terminal import console
from labrun.sweeps.plan import Plan
from labrun.worker import Worker, WorkerDied

_THREAD_LIMITS = (
    "LOKY_MAX_CPU_COUNT",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
)


@dataclass(frozen=True)
class Order:
    job: Job
    tags: dict[str, str]

    def carry_out(self) -> str:
        """Run the job, and return what went wrong, if anything did."""
        try:
            execute(self.job, Recorder(), Progress(), self.tags)
        except Exception as error:
            return describe(error)
        finally:
            gc.collect()  # figures are cycles, and memory should not grow with the job count
            _freeze_imports()
        return ""


@functools.cache
def _freeze_imports() -> None:
    gc.freeze()


class Launcher(Protocol):
    def run(self, orders: Sequence[Order], progress: Progress) -> None:
        """Return, or raise, only when none of the jobs is running any more."""


@contextmanager
def launcher_for(plan: Plan) -> Iterator[Launcher]:
    config = with_hydra(plan.launch_overrides)
    if config.hydra.runtime.choices["hydra/launcher"] != "basic":
        yield HydraLauncher(config)
        return
    pool = LocalPool(plan.parent.sweep.workers)
    try:
        yield pool
    finally:
        pool.close()


class LocalPool:
    """Long-lived workers that divide the cores between them."""

    def __init__(self, most_workers: int | None) -> None:
        self._most_workers = most_workers
        self._workers: list[Worker] = []
        self._threads = 0

    def run(self, orders: Sequence[Order], progress: Progress) -> None:
        for needed in sorted({order.job.task.threads() for order in orders}):
            self._run_alike(
                [order for order in orders if order.job.task.threads() == needed], needed, progress
            )

    def close(self) -> None:
        workers, self._workers = self._workers, []
        with ThreadPoolExecutor(len(workers) or 1) as closing:
            closing.map(Worker.close, workers)

    def _run_alike(self, orders: list[Order], needed: int, progress: Progress) -> None:
        room = max(cores.available() // needed, 1)
        count = min(self._most_workers or room, len(orders))
        if not self._workers or self._threads < needed or count > len(self._workers):
            self.close()
            self._threads = max(cores.available() // count, needed)
            self._workers = [self._new_worker() for _ in range(count)]
        waiting: queue.SimpleQueue[Order] = queue.SimpleQueue()
        for order in orders:
            waiting.put(order)
        with ThreadPoolExecutor(len(self._workers)) as feeders:
            feeding = [
                feeders.submit(self._feed, slot, waiting, progress)
                for slot in range(len(self._workers))
            ]
            try:
                for feeder in feeding:
                    feeder.result()
            except BaseException:
                self.close()
                raise

    def _feed(self, slot: int, waiting: "queue.SimpleQueue[Order]", progress: Progress) -> None:
        workers = self._workers
        with suppress(queue.Empty):
            while workers is self._workers:  # until the pool is closed
                order = waiting.get_nowait()
                if not workers[slot].alive:
                    workers[slot] = self._new_worker()
                try:
                    failure = workers[slot].call(order.carry_out)
                except (WorkerDied, RuntimeError) as error:
                    failure = str(error)
                if failure and workers is self._workers:
                    console(stderr=True).print(f"{order.job.name} failed: {failure}")
                progress.advance()

    def _new_worker(self) -> Worker:
        return Worker(dict.fromkeys(_THREAD_LIMITS, str(self._threads)))


class HydraLauncher:
    """Hands the jobs to the plugin chosen with `hydra/launcher`, such as submitit for Slurm."""

    def __init__(self, config: Any) -> None:
        self._config = copy.deepcopy(config)
        self._launched = 0

    def run(self, orders: Sequence[Order], progress: Progress) -> None:
        from hydra._internal.callbacks import Callbacks
        from hydra.core.hydra_config import HydraConfig
        from hydra.core.plugins import Plugins
        from hydra.types import HydraContext

        first, self._launched = self._launched, self._launched + len(orders)

        def job(_: Any) -> str:
            return orders[HydraConfig.get().job.num - first].carry_out()

        HydraConfig.instance().set_config(self._config)
        context = HydraContext(loader.hydra_loader(), Callbacks())
        launcher = Plugins.instance().instantiate_launcher(context, job, self._config)
        try:
            launcher.launch([[] for _ in orders], first)
        except KeyboardInterrupt:
            for submitted in self._slurm_jobs():
                submitted.cancel(check=False)
            raise
        except Exception as error:
            # submitit gives up at the first job that dies, while the others are still running.
            if not (submitted_jobs := self._slurm_jobs()):
                raise SetupError(f"The launcher failed. {describe(error)}") from error
            for submitted in submitted_jobs:
                submitted.wait()

    def _slurm_jobs(self) -> list[Any]:
        settings = self._config.hydra.launcher
        if not settings._target_.endswith("SlurmLauncher"):
            return []
        from submitit import SlurmJob

        pattern = Path(settings.submitit_folder)
        root = pattern.parent if "%" in pattern.name else pattern
        ids = (file.name.removesuffix("_submitted.pkl") for file in root.rglob("*_submitted.pkl"))
        return [SlurmJob(pattern, job_id) for job_id in ids]
