"""A parent run and its children. The store alone says which jobs are done."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from labrun.config.job import Job, flatten
from labrun.data.cache import one_at_a_time
from labrun.data.source import digest
from labrun.errors import LabrunError
from labrun.progress import Progress
from labrun.result import Result
from labrun.runner.job import Run
from labrun.runner.log import RunLog
from labrun.runner.recorder import in_background
from labrun.sweeps.launchers import Launcher, Order, launcher_for
from labrun.sweeps.plan import Plan
from labrun.tracking import provenance, reading, tags, writing
from labrun.tracking.reading import StoredRun


class Family:
    def __init__(self, log: RunLog, launcher: Launcher, name: str) -> None:
        self.log = log
        self.reused = 0
        self._launcher = launcher
        self._name = name
        self._keys = Fingerprints()
        self._current: set[str] = set()
        self._children = self._read_children("The sweep was killed.")

    def run(self, jobs: Sequence[Job], progress: Progress) -> list[StoredRun | None]:
        """Run the jobs that have no finished child yet, and return each one's latest child."""
        keys = [self._keys.of(job) for job in jobs]
        self._current.update(keys)
        unique = dict(zip(keys, jobs, strict=True))
        due = {key: job for key, job in unique.items() if not self._is_finished(key)}
        self.reused += len(unique) - len(due)
        for _ in range(len(jobs) - len(due)):
            progress.advance()
        if due:
            parent = {tags.PARENT: self.log.run_id}
            orders = [Order(job, {**parent, tags.JOB_KEY: key}) for key, job in due.items()]
            try:
                self._launcher.run(orders, progress)
            except BaseException:
                with suppress(LabrunError):
                    self._read_children("Interrupted.")
                raise
            self._children = self._read_children(
                "Its process died, perhaps for lack of memory.", "FAILED"
            )
        return [self._children.get(key) for key in keys]

    def conclude(self, result: Result) -> None:
        """Save the parent's result, and mark the children that it no longer rests on."""
        for key, child in self._children.items():
            if (
                key not in self._current
                and "trial" not in child.params
                and tags.SUPERSEDED not in child.tags
            ):
                renamed = child.run_id, f"{child.name} (superseded)", {tags.SUPERSEDED: "true"}
                self.log.recorder.ask(writing.rename, self.log.store, *renamed)
        self.log.save(result)
        self.log.write(writing.log_steps, [(0, result.metrics)])

    def as_run(self, result: Result) -> Run:
        return Run(self.log.run_id, self._name, result.metrics, self.log.report, result)

    def _is_finished(self, key: str) -> bool:
        child = self._children.get(key)
        return bool(child and child.status == "FINISHED" and tags.SUPERSEDED not in child.tags)

    def _read_children(self, cause: str, status: str = "KILLED") -> dict[str, StoredRun]:
        """Call it when no job is running: it ends the children that still claim to be."""
        ask, store = self.log.recorder.ask, self.log.store
        children = ask(reading.children, store, self.log.run_id)
        if stuck := [child for child in children if child.status == "RUNNING"]:
            for child in stuck:
                ask(writing.end, store, child.run_id, status, {tags.CAUSE: cause})
            children = ask(reading.children, store, self.log.run_id)
        return {child.tags.get(tags.JOB_KEY, child.run_id): child for child in children}


@contextmanager
def open_family(plan: Plan, identity: object) -> Iterator[Family]:
    """Take up the newest parent with this identity, or else start one."""
    parent, key = plan.parent, digest(identity)
    log = RunLog(in_background(), parent)
    # The same command, given twice at once, waits for itself and then finds the jobs done.
    with one_at_a_time([log.store, key]), launcher_for(plan) as launcher:
        where = f"tags.`{tags.SWEEP_KEY}` = '{key}'"
        earlier = log.recorder.ask(reading.search, log.store, where, parent.tracking.experiment, 1)
        earlier_id = earlier[0].run_id if earlier and parent.sweep.resume else None
        with log.open({tags.SWEEP_KEY: key}, earlier_id):
            yield Family(log, launcher, parent.name)


class Fingerprints:
    """Keys that change whenever a job's config, data, code or libraries do."""

    def __init__(self) -> None:
        self._checksums: dict[str, str] = {}

    def of(self, job: Job) -> str:
        made_with = provenance.tags(job.user_code)
        made_with.pop(provenance.COMMIT, None)
        data = repr(job.values.get("dataset", job.values))
        if data not in self._checksums:
            try:
                self._checksums[data] = job.task.files_checksum()
            except (LabrunError, OSError):
                self._checksums[data] = "unreadable"  # the job will fail, and say why
        settings = sorted(flatten(job.values, targets=True))
        return digest([settings, job.task.threads(), made_with, self._checksums[data]])
