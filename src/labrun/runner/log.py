"""One run in the store, from its start to its final status."""

import json
import shutil
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from labrun.config.job import Job
from labrun.errors import LabrunError, TrackingError, describe, redact
from labrun.interrupts import interruptible, raise_if_interrupted
from labrun.reports.page import Colophon, render
from labrun.result import Result
from labrun.runner.recorder import Recorder
from labrun.tracking import provenance, writing
from labrun.tracking.reading import HANDOVER
from labrun.tracking.store import Store, readable
from labrun.tracking.tags import CAMPAIGN_KEY, CAUSE, COMMAND, DATA_CHECKSUM, campaign_key

T = TypeVar("T")


class RunLog:
    """Stages a run's files in a temporary folder, and hands its writes to the recorder."""

    def __init__(self, recorder: Recorder, job: Job) -> None:
        self.recorder = recorder
        self.store = Store.current()
        self.report = ""
        self._job = job
        self._provenance = provenance.tags(job.user_code)
        self._writes: list[Future[Any]] = []
        self._closing_tags: dict[str, str] = {}

    @property
    def run_id(self) -> str:
        return self._started.result()

    @contextmanager
    def open(self, tags: Mapping[str, str], earlier_id: str | None = None) -> Iterator[None]:
        """Start or resume the run, and end it FINISHED, FAILED or KILLED as the block ends."""
        job = self._job
        if earlier_id:
            self._started = self.recorder.submit(writing.reopen, self.store, earlier_id)
            self._closing_tags |= self._provenance
        else:
            tags = {
                **self._provenance,
                COMMAND: job.command,
                "mlflow.source.name": "labrun",
                **tags,
            }
            about = job.tracking.experiment, job.name, job.params, tags
            self._started = self.recorder.submit(writing.start, self.store, *about)
        self._writes.append(self._started)
        with tempfile.TemporaryDirectory(prefix="labrun-") as scratch:
            self._scratch = Path(scratch)
            try:
                with interruptible():
                    self.attach("config.yaml", job.to_yaml())
                    yield
                    self._end("FAILED" if CAUSE in self._closing_tags else "FINISHED")
            except BaseException as error:
                self._end_early(error)
                raise

    def write(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Queue one of `tracking.writing`'s functions for this run."""
        future = self.recorder.submit(function, self.store, self._started, *arguments)
        self._writes.append(future)
        return future

    def attach(self, artifact_path: str, text: str) -> None:
        self._stage(artifact_path).write_text(text, encoding="utf-8")

    def raise_if_stopped(self) -> None:
        """Spare the user a long wait for a result that is unwanted or has no store to go to."""
        raise_if_interrupted()
        if self._started.done():
            self._started.result()

    def save(self, result: Result) -> None:
        """Write the result's files and page, and log them with its data source and model."""
        self._metrics = {key: float(value) for key, value in result.metrics.items()}
        pictures = self._stage_files(result)
        page = render(result, pictures, self._full_colophon(result))
        self.attach("report.html", page)
        self._closing_tags.update(result.tags)
        if handover := result.handover:
            self.attach(HANDOVER, json.dumps(handover.notes, indent=1))
            self._closing_tags[CAMPAIGN_KEY] = campaign_key(handover.campaign)
        if source := result.source:
            self._closing_tags[DATA_CHECKSUM] = source.sha256
            self.write(writing.log_dataset, source.name, source.location, source.sha256)

    def _stage_files(self, result: Result) -> dict[str, bytes]:
        from labrun.reports.tables import write_table

        drawing = {path: self.recorder.submit(chart.png) for path, chart in result.charts.items()}
        if model := result.model:
            folder = self._scratch / "files"
            folder.mkdir()
            model.save(folder)
            self.write(writing.log_model, folder, model.loader_module, model.requirements)
        for path, table in result.tables.items():
            write_table(table, self._stage(path))
        # The recorder draws from the first chart on; we draw from the last until we meet it.
        pictures = {
            path: chart.png() if drawing[path].cancel() else drawing[path].result()
            for path, chart in reversed(result.charts.items())
        }
        for path, png in pictures.items():
            self._stage(path).write_bytes(png)
        return pictures

    def _stage(self, artifact_path: str) -> Path:
        file = self._scratch / "artifacts" / artifact_path
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _full_colophon(self, result: Result) -> Colophon:
        facts = {"run id": self.run_id, "date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
        if source := result.source:
            facts |= {"data": source.name, "credit": source.credit, "SHA-256": source.sha256}
        facts |= {key: value for key, value in result.tags.items() if not key.startswith("labrun.")}
        facts["git commit"] = self._provenance.get(provenance.COMMIT, "")
        facts["versions"] = ", ".join(
            f"{key.removeprefix(provenance.VERSION_PREFIX)} {value}"
            for key, value in self._provenance.items()
            if key.startswith(provenance.VERSION_PREFIX)
        )
        known = {label: fact for label, fact in facts.items() if fact}
        return Colophon(self._job.name, self._job.command, known, self._job.params)

    def _end(self, status: str) -> None:
        address = self.write(writing.log_folder, self._scratch / "artifacts")
        for write in self._writes:
            write.result()
        self.write(writing.end, status, self._closing_tags).result()
        self.report = f"{readable(address.result())}/report.html"

    def _rescue(self) -> Path:
        """Keep the staged files in the user's folder or, if its disk is full, where they are."""
        (self._scratch / "metrics.json").write_text(json.dumps(self._metrics, indent=1))
        kept = Path(f"labrun-unsaved-{time.strftime('%Y%m%d-%H%M%S')}-{self.run_id[:8]}").resolve()
        try:
            shutil.copytree(self._scratch, kept)
        except OSError:
            shutil.rmtree(kept, ignore_errors=True)
            kept = self._scratch.rename(self._scratch.with_name(kept.name))
        return kept

    def _end_early(self, error: BaseException) -> None:
        status = "FAILED" if isinstance(error, Exception) else "KILLED"
        cause = describe(error) if isinstance(error, Exception) else "Interrupted."
        if isinstance(error, TrackingError) and self._stage("report.html").exists():
            error.args = (f"{error} The finished results are in {self._rescue()}.",)
        # The first failure is the one to report, whether or not the store hears of it.
        with suppress(LabrunError, OSError):
            self.write(writing.end, status, {CAUSE: cause}).result()
            if status == "FAILED":
                trace = redact("".join(traceback.format_exception(error)))
                self.attach("error.txt", trace)
            self.write(writing.log_folder, self._scratch / "artifacts").result()
