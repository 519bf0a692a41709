"""What the local launcher plugin does: run jobs in workers that divide the cores between them."""

import os
import queue
import signal
import sys
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, JobStatus, run_job, setup_globals
from hydra.types import HydraContext, TaskFunction
from joblib.externals.loky import ProcessPoolExecutor
from omegaconf import DictConfig

from labrun import cores
from labrun.config.composing import Composer
from labrun.errors import LabrunError, describe
from labrun.runner.terminal import ProgressBar

_THREAD_LIMITS = (
    "LOKY_MAX_CPU_COUNT",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
)
_IDLE_SECONDS = 300

Numbered = tuple[int, Sequence[str]]


class LocalPool:
    """Each worker is an executor of its own, since one crash ends all of an executor's jobs."""

    def __init__(
        self,
        most_workers: int | None,
        hydra_context: HydraContext,
        task_function: TaskFunction,
        config: DictConfig,
    ) -> None:
        self._most_workers = most_workers
        self._application = hydra_context, task_function, config
        self._composer = Composer.for_sweep(hydra_context.config_loader, config)
        self._workers: list[ProcessPoolExecutor] = []
        self._threads = 0
        weakref.finalize(self, _stop, self._workers, False)

    def launch(self, job_overrides: Sequence[Sequence[str]], first_number: int) -> list[JobReturn]:
        by_threads: dict[int, list[Numbered]] = defaultdict(list)
        for number, overrides in enumerate(job_overrides, first_number):
            own = [word for word in overrides if not word.startswith("++hydra.sweeper.")]
            by_threads[self._composer.job(own).task.threads()].append((number, overrides))
        outcomes: dict[int, JobReturn] = {}
        progress = ProgressBar(animated=False)
        with progress.stage("jobs", len(job_overrides)):
            for threads, jobs in sorted(by_threads.items()):
                outcomes |= self._run_alike(jobs, threads, progress)
        return [outcome for _, outcome in sorted(outcomes.items())]

    def _run_alike(
        self, jobs: list[Numbered], threads: int, progress: ProgressBar
    ) -> dict[int, JobReturn]:
        count = min(self._most_workers or max(cores.available() // threads, 1), len(jobs))
        if self._threads < threads or count > len(self._workers):
            _stop(self._workers, False)
            self._threads = max(cores.available() // count, threads)
            self._workers += [self._new_worker(slot, count) for slot in range(count)]
        free: queue.SimpleQueue[int] = queue.SimpleQueue()
        for slot in range(count):
            free.put(slot)

        def run(job: Numbered) -> tuple[int, JobReturn]:
            slot = free.get()
            try:
                outcome = self._workers[slot].submit(_run, *job).result()
            except BaseException as error:
                outcome = JobReturn(job[1], status=JobStatus.FAILED)
                outcome.return_value = LabrunError(f"Its process died. {describe(error)}")
                with suppress(IndexError):  # the pool was stopped
                    self._workers[slot].shutdown(kill_workers=True)
                    self._workers[slot] = self._new_worker(slot, count)
            free.put(slot)
            progress.advance()
            return job[0], outcome

        with ThreadPoolExecutor(count) as feeders:
            try:
                return dict(feeders.map(run, jobs))
            except BaseException:
                feeders.shutdown(wait=False, cancel_futures=True)
                _stop(self._workers, True)
                raise

    def _new_worker(self, slot: int, count: int) -> ProcessPoolExecutor:
        """LABRUN_WORKER lets a task take its share of what else there is, such as GPUs."""
        limits = dict.fromkeys(_THREAD_LIMITS, str(self._threads))
        return ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            initializer=_start_worker,
            initargs=(self._application, Singleton.get_state(), os.getpid()),
            env={**limits, "LABRUN_WORKER": f"{slot}/{count}"},
        )


def _stop(workers: list[ProcessPoolExecutor], kill: bool) -> None:
    stopping, workers[:] = list(workers), []
    for worker in stopping:
        worker.shutdown(wait=kill, kill_workers=kill)


_application: Any = None


def _start_worker(application: Any, hydra_state: Any, parent: int) -> None:
    global _application
    _application = application
    Singleton.set_state(hydra_state)
    setup_globals()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the launcher stops the workers
    with suppress(OSError):  # for breakpoint(), since loky has closed it
        sys.stdin = os.fdopen(0, closefd=False)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    while True:  # the first signal ends the job, and the next the worker
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(3)


def _run(number: int, overrides: Sequence[str]) -> JobReturn:
    context, task_function, sweep_config = _application
    config = context.config_loader.load_sweep_config(sweep_config, list(overrides))
    config.hydra.job.id, config.hydra.job.num = str(number), number
    outcome = run_job(task_function, config, "hydra.sweep.dir", "hydra.sweep.subdir", context)
    # The sweeper keeps every outcome, and these two are large.
    outcome.cfg = outcome.hydra_cfg = None
    return outcome
