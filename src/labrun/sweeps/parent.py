"""A parent run and its children. The store alone says which jobs are done."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from labrun.config.job import Job, flatten
from labrun.config.overrides import written
from labrun.data.cache import one_at_a_time
from labrun.data.source import digest
from labrun.errors import LabrunError
from labrun.result import Result
from labrun.runner.log import RunLog
from labrun.sweeps.launching import Launching
from labrun.tracking import provenance, reading, tags, writing
from labrun.tracking.reading import StoredRun


class ParentRun:
    def __init__(self, log: RunLog, launching: Launching) -> None:
        self.log = log
        self.reused = 0
        self._launching = launching
        self._keys = Fingerprints()
        self._current: set[str] = set()
        self._children = self._read_children("The sweep was killed.")

    def run(self, jobs: Sequence[Job], **trial: Any) -> list[StoredRun | None]:
        """Run the jobs that have no finished child yet, and return each one's latest child."""
        keys = [self._keys.of(job) for job in jobs]
        self._current.update(keys)
        unique = dict(zip(keys, jobs, strict=True))
        due = {key: job for key, job in unique.items() if not self._is_finished(key)}
        self.reused += len(unique) - len(due)
        if due:
            try:
                self._launching.launch([self._overrides(*each, trial) for each in due.items()])
            except BaseException:
                with suppress(LabrunError):
                    self._read_children("Interrupted.")
                raise
            cause = "Its process died, perhaps for lack of memory."
            self._children = self._read_children(cause, "FAILED")
        return [self._children.get(key) for key in keys]

    def conclude(self, result: Result) -> None:
        """Save the parent's result, and mark the children that it no longer rests on."""
        for key, child in self._children.items():
            is_stale = key not in self._current and "trial" not in child.params
            if is_stale and tags.SUPERSEDED not in child.tags:
                marks = {tags.SUPERSEDED: "true", "mlflow.runName": f"{child.name} (superseded)"}
                writing.tag(self.log.store, child.run_id, marks)
        self.log.stage_result(result)
        self.log.log_result(result, {})

    def _overrides(self, key: str, job: Job, trial: dict[str, Any]) -> list[str]:
        child = {"parent": self.log.run_id, "key": key, "name": job.name}
        child |= {"trial": job.values["trial"], **trial} if trial else {}
        return [*job.overrides, written("++hydra.sweeper.child", child)]

    def _is_finished(self, key: str) -> bool:
        child = self._children.get(key)
        return bool(child and child.status == "FINISHED" and tags.SUPERSEDED not in child.tags)

    def _read_children(self, cause: str, status: str = "KILLED") -> dict[str, StoredRun]:
        """Call it when no job is running: it ends the children that still claim to be."""
        store = self.log.store
        children = reading.children(store, self.log.run_id)
        if stuck := [child for child in children if child.status == "RUNNING"]:
            for child in stuck:
                writing.end(store, child.run_id, status, {tags.CAUSE: cause})
            children = reading.children(store, self.log.run_id)
        return {child.tags.get(tags.JOB_KEY, child.run_id): child for child in children}


@contextmanager
def open_parent(job: Job, identity: object, launching: Launching) -> Iterator[ParentRun]:
    """Take up the user's newest parent with this identity, or else start one."""
    log, key = RunLog(job), digest(identity)
    # The same command, given twice at once, waits for itself and then finds the jobs done.
    with one_at_a_time([log.store, key]):
        where = f"tags.`{tags.SWEEP_KEY}` = '{key}'"
        earlier = reading.latest_of(log.user, log.store, where, log.experiment_id)
        with log.open(
            {tags.SWEEP_KEY: key}, earlier.run_id if earlier and job.sweep.resume else None
        ):
            yield ParentRun(log, launching)


class Fingerprints:
    """Keys that change whenever a job's config, data, code or libraries do."""

    def __init__(self) -> None:
        self._checksums: dict[object, tuple[str, str]] = {}

    def of(self, job: Job) -> str:
        # labrun's tasks name their files in text. Another's may depend on any setting.
        is_ours = type(job.task).__module__.startswith("labrun.")
        files = job.texts if is_ours else repr(job.values)
        if files not in self._checksums:
            try:
                data = job.task.files_checksum()
            except (LabrunError, OSError):
                data = "unreadable"  # the job will fail, and say why
            self._checksums[files] = data, job.code_checksum()
        settings = sorted(flatten(job.values)), sorted(job.texts), job.task.threads()
        return digest([settings, provenance.versions(), self._checksums[files]])
