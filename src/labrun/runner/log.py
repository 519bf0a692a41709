"""One run in the store, from its start to its final status."""

import json
import shutil
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from labrun import paths
from labrun.config.job import Job
from labrun.errors import LabrunError, TrackingError, describe, redact
from labrun.interrupts import interruptible
from labrun.reports.page import RunInfo, render
from labrun.result import Result
from labrun.tracking import campaigns, models, provenance, reading, tags, writing
from labrun.tracking.store import FRAMES, Store

_SECONDS_BETWEEN_WRITES = 2.0


class RunLog:
    """Stages a run's files in a temporary folder, so that a store that fails loses none."""

    def __init__(self, job: Job) -> None:
        self.store = Store.current()
        self.user = job.tracking.user or self.store.login
        self.experiment_id = self.store.experiment_id(job.tracking.experiment)
        self._job = job
        self._made_with = provenance.versions() | provenance.commit(paths.launch_folder())
        self._steps: list[writing.Step] = []
        self._steps_sent, self._last_sent = 0, time.monotonic()
        self._metrics: dict[str, float] = {}
        self._closing_tags: dict[str, str] = {}

    @contextmanager
    def open(self, own_tags: Mapping[str, str], earlier_id: str | None = None) -> Iterator[None]:
        """Start or resume the run, and end it FINISHED, FAILED or KILLED as the block ends."""
        job, store, all_tags = self._job, self.store, self._tags(own_tags)
        if tags.PARENT not in own_tags:  # a sweep accounts for its own jobs
            writing.end_abandoned(store)
        with tempfile.TemporaryDirectory(prefix="labrun-") as scratch, interruptible():
            self._scratch, self.run_id = Path(scratch), earlier_id or ""
            try:
                with ExitStack() as stack, interruptible():
                    if earlier_id:
                        writing.reopen(store, earlier_id, all_tags)
                    else:
                        run = writing.active_run(store, self.experiment_id, job.name, all_tags)
                        self.run_id = stack.enter_context(run)
                        certain = job.params_except(job.task.conditional_settings)
                        writing.log_params(store, self.run_id, certain)
                    self.attach("config.yaml", job.to_yaml())
                    yield
                status = "FAILED" if tags.CAUSE in self._closing_tags else "FINISHED"
                writing.end(store, self.run_id, status, self._closing_tags)
                self.stored = reading.get(store, self.run_id)
            except BaseException as error:
                if self.run_id:
                    self._end_early(error)
                raise

    def attach(self, artifact_path: str, text: str) -> None:
        self._stage(artifact_path).write_text(text, encoding="utf-8")

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        """Log a batch of steps now and then. If the store fails, they wait for the end."""
        self._steps.append((number, metrics))
        if time.monotonic() - self._last_sent > _SECONDS_BETWEEN_WRITES:
            with suppress(TrackingError):
                self._send_steps()
            self._last_sent = time.monotonic()

    def stage_result(self, result: Result) -> None:
        """Write the result's model, files and page to the temporary folder."""
        from labrun.reports import figures
        from labrun.reports.tables import write_table

        self._metrics = {key: float(value) for key, value in result.metrics.items()}
        if result.model:
            try:
                models.package(result.model, self._scratch / "model")
            except Exception as error:
                shutil.rmtree(self._scratch / "model", ignore_errors=True)
                result.notes.append(f"The model was not stored. {describe(error)}")
        elif (
            self._job.tracking.register and tags.TRIAL not in result.tags and not self._job.is_sweep
        ):
            result.notes.append("There is no model for tracking.register to register.")
        for path, table in result.tables.items():
            write_table(table, self._stage(path))
        pictures = {path: chart.png() for path, chart in result.charts.items()}
        for path, png in pictures.items():
            self._stage(path).write_bytes(png)
        if pictures:
            figures.store(result.charts, self._stage(figures.FILE))
        self._closing_tags |= result.tags | ({tags.UNIT: result.unit} if result.unit else {})
        if handover := result.handover:
            self.attach(campaigns.HANDOVER, json.dumps(handover.notes, indent=1))
            self._closing_tags[tags.CAMPAIGN_KEY] = campaigns.key_of(handover.campaign)
        self.page = render(result, pictures, self._run_info(result))
        self.attach("report.html", self.page)
        frame = str(self._job.params.get("dataset.path"))
        if self.store.address and frame.startswith(FRAMES):  # others can then reproduce the run
            shutil.copyfile(paths.absolute(frame), self._stage("data.parquet"))

    def log_result(self, result: Result, seconds: Mapping[str, float]) -> None:
        """Send what was staged to the store, with the metrics linked to the model and data."""
        store, run_id = self.store, self.run_id
        links: dict[str, str] = {}
        writing.log_folder(store, run_id, self._scratch / "artifacts")
        params = self._job.params_except(result.unused_settings)
        if (conditional := self._job.task.conditional_settings) and not self._job.is_sweep:
            certain = self._job.params_except(conditional)
            writing.log_params(store, run_id, {k: params[k] for k in params if k not in certain})
        if source := result.source:
            self._closing_tags[tags.DATA_CHECKSUM] = source.sha256
            writing.log_dataset(store, run_id, source.name, source.location, source.sha256)
            links |= {"dataset_name": source.name, "dataset_digest": source.sha256[:32]}
        if (packaged := self._scratch / "model").exists():
            links["model_id"] = models.log(store, run_id, packaged, self._job.model_name, params)

        # A final value goes after the last step, where MLflow looks for a metric's value.
        last = {key: (n, value) for n, step in self._steps for key, value in step.items()}
        finals = [
            (last[key][0] + 1 if key in last else 0, {key: value})
            for key, value in self._metrics.items()
            if key not in last or last[key][1] != value
        ]
        self._steps.append((0, {f"time/{stage}": value for stage, value in seconds.items()}))
        self._send_steps()
        writing.log_steps(store, run_id, finals, **links)
        if "model_id" in links and (registered := self._job.tracking.register):
            address = models.register(store, run_id, links["model_id"], registered)
            result.asides.append(f"The model is registered as {address}.")

    def _send_steps(self) -> None:
        writing.log_steps(self.store, self.run_id, self._steps[self._steps_sent :])
        self._steps_sent = len(self._steps)

    def _stage(self, artifact_path: str) -> Path:
        file = self._scratch / "artifacts" / artifact_path
        file.parent.mkdir(parents=True, exist_ok=True)
        return file

    def _tags(self, own_tags: Mapping[str, str]) -> dict[str, str]:
        job, note = self._job, self._job.tracking.description
        return {
            **{key: str(value) for key, value in job.tracking.tags.items()},
            **({"mlflow.note.content": note} if note else {}),
            **self._made_with,
            tags.CODE: job.code_checksum(),
            tags.COMMAND: job.command,
            tags.USER: self.user,
            "mlflow.source.name": "labrun",
            **own_tags,
        }

    def _run_info(self, result: Result) -> RunInfo:
        facts = {"run id": self.run_id, "date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"}
        if source := result.source:
            facts |= {"data": source.name, "credit": source.credit, "SHA-256": source.sha256}
        facts |= {key: value for key, value in result.tags.items() if not key.startswith("labrun.")}
        facts["git commit"] = self._made_with.get(tags.COMMIT, "")
        facts["versions"] = ", ".join(
            f"{key.removeprefix(tags.VERSION_PREFIX)} {value}"
            for key, value in provenance.versions().items()
        )
        known = {label: fact for label, fact in facts.items() if fact}
        return RunInfo(
            self._job.name,
            self._job.command,
            known,
            self._job.params_except(result.unused_settings),
        )

    def _rescue(self) -> Path:
        """Keep the staged files in the user's folder or, if its disk is full, where they are."""
        (self._scratch / "metrics.json").write_text(json.dumps(self._metrics, indent=1))
        kept = paths.absolute(f"labrun-unsaved-{time.strftime('%Y%m%d-%H%M%S')}-{self.run_id[:8]}")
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
            writing.end(self.store, self.run_id, status, {tags.CAUSE: cause})
            self._send_steps()
            if status == "FAILED":
                self.attach("error.txt", redact("".join(traceback.format_exception(error))))
            writing.log_folder(self.store, self.run_id, self._scratch / "artifacts")
