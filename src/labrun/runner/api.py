"""What `labrun.run` does."""

from collections.abc import Mapping, Sequence

from labrun.config import loader
from labrun.config.job import Job, compose
from labrun.errors import ConfigError
from labrun.runner.job import Run, execute
from labrun.runner.recorder import in_background
from labrun.runner.terminal import ProgressBar


def run_overrides(overrides: Sequence[str]) -> Run:
    loader.refresh()
    job = compose(overrides)
    if job.is_many:
        raise ConfigError("These overrides describe several runs: pass them to labrun.sweep.")
    return run_job(job)


def run_job(job: Job, tags: Mapping[str, str] | None = None) -> Run:
    return execute(job, in_background(), ProgressBar(), tags)
