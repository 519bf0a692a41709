"""The function that Hydra calls for each job, whichever sweeper and launcher are in use."""

import io
import sys
from contextlib import redirect_stderr
from dataclasses import replace
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn
from omegaconf import DictConfig, OmegaConf

from labrun import paths, schema
from labrun.config.job import check, overrides_in
from labrun.config.settings import Child
from labrun.errors import ConfigError, LabrunError, describe, suggest
from labrun.progress import Progress
from labrun.runner.job import Run, run_job
from labrun.runner.terminal import ProgressBar, show_run
from labrun.tasks.trial import Trial
from labrun.tracking import tags


def train(config: DictConfig) -> Any:
    """Run a job, and return its metrics to the sweeper."""
    is_child = "child" in HydraConfig.get().sweeper
    try:
        run = run_config(config)
    except Exception as error:
        if not is_child:
            raise
        print(f"{HydraConfig.get().sweeper.child.name} failed: {describe(error)}", file=sys.stderr)
        raise LabrunError(describe(error)) from None  # another exception may not survive pickling
    if not is_child:
        show_run(run)
    if is_child or not (metric := OmegaConf.select(config, "sweep.metric")):
        return run.metrics
    if metric not in run.metrics:
        raise ConfigError(f"sweep.metric={metric} is no metric. {suggest(metric, run.metrics)}")
    return run.metrics[metric]


def run_config(config: DictConfig) -> Run:
    hydra = HydraConfig.get()
    with paths.launched_from(hydra.runtime.cwd):
        job = check(config, hydra, overrides_in(hydra))
        if "child" not in hydra.sweeper:
            if job.sweep.jobs or job.sweep.table or job.tune:
                raise ConfigError("sweep.jobs, sweep.table and tune need hydra/sweeper=labrun.")
            return run_job(job, ProgressBar())
        child = schema.convert(OmegaConf.to_container(hydra.sweeper.child, resolve=True), Child, "")
        if child.trial is not None:
            medians = dict(child.medians)
            trial = Trial(job.task.seed, job.task, child.n_folds, child.metric, child.sign, medians)
            job = replace(job, task=trial, values={**job.values, "trial": child.trial})
        own_tags = {tags.PARENT: child.parent, tags.JOB_KEY: child.key}
        return run_job(job.named(child.name), Progress(), own_tags)


def failure_of(outcome: JobReturn) -> Exception | None:
    """Return a failed job's error, without the line that Hydra prints when it is asked for."""
    try:
        with redirect_stderr(io.StringIO()):
            _ = outcome.return_value
    except Exception as error:
        return error
    return None
