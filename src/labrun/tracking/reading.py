"""Reading runs back, as plain data."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labrun.errors import TrackingError
from labrun.progress import Recalled
from labrun.tracking import tags
from labrun.tracking.store import Store, readable

HANDOVER = "campaign/history.json"


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    name: str
    status: str
    started: float
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    artifacts: str

    @property
    def results(self) -> dict[str, float]:
        """The metrics that should come out the same every time."""
        return {key: value for key, value in self.metrics.items() if not key.startswith("time/")}


def search(
    store: Store,
    where: str = "",
    experiment: str | None = None,
    limit: int | None = None,
    order: str | None = None,
) -> list[StoredRun]:
    """Return the runs that match an MLflow filter, by default the newest first."""
    if not store.address and not store.database.exists():
        return []
    with store.client() as client:
        ids = [e.experiment_id for e in client.search_experiments() if experiment in (None, e.name)]
        found: list[StoredRun] = []
        token = None
        while ids:
            page = client.search_runs(
                ids,
                where,
                max_results=min(limit or 1000, 1000),
                order_by=[order] if order else None,
                page_token=token,
            )
            found += map(_plain, page)
            if not (token := page.token) or (limit and len(found) >= limit):
                break
        return found[:limit]


def find(store: Store, start_of_id: str) -> StoredRun:
    valid = re.fullmatch(r"[0-9a-f]{1,32}", start_of_id.lower())
    found = search(store, f"attributes.run_id LIKE '{valid[0]}%'", limit=6) if valid else []
    if not found:
        raise TrackingError(f"No run in {store} has the id {start_of_id!r}. See `labrun runs`.")
    if len(found) > 1:
        options = "; ".join(f"{run.run_id[:12]} ({run.name})" for run in found)
        raise TrackingError(f"Several run ids start with {start_of_id}: {options}.")
    return found[0]


def children(store: Store, parent_id: str) -> list[StoredRun]:
    return search(store, f"tags.`{tags.PARENT}` = '{parent_id}'")[::-1]


def members(store: Store, run: StoredRun) -> list[StoredRun]:
    """Return a sweep's current finished jobs, or else the run itself."""
    if tags.SWEEP_KEY not in run.tags:
        return [run]
    finished = (child for child in children(store, run.run_id) if child.status == "FINISHED")
    return [child for child in finished if not {tags.SUPERSEDED, tags.TRIAL} & set(child.tags)]


def handover(store: Store, campaign: str) -> Recalled | None:
    where = f"tags.`{tags.CAMPAIGN_KEY}` = '{tags.campaign_key(campaign)}' AND status = 'FINISHED'"
    for run in search(store, where, limit=1):
        return Recalled(run.run_id, json.loads(artifact_text(store, run.run_id, HANDOVER)))
    return None


def history(store: Store, run_id: str, metric: str) -> dict[int, float]:
    with store.client() as client:
        return {point.step: point.value for point in client.get_metric_history(run_id, metric)}


def artifact_text(store: Store, run_id: str, path: str) -> str:
    with store.client() as client, tempfile.TemporaryDirectory() as folder:
        return Path(client.download_artifacts(run_id, path, folder)).read_text(encoding="utf-8")


def download_model(store: Store, run: StoredRun, folder: Path) -> tuple[str, Path]:
    """Fetch a run's model. Return the name of its loader module, and the folder to load from."""
    with store.client() as client:
        from mlflow.artifacts import download_artifacts
        from mlflow.models import Model

        outputs = client.get_run(run.run_id).outputs
        if not outputs or not outputs.model_outputs:
            raise TrackingError(f"{run.name} ({run.status}) has no model. See `labrun runs`.")
        address = client.get_logged_model(outputs.model_outputs[0].model_id).artifact_location
        local = Path(download_artifacts(address, dst_path=str(folder), tracking_uri=store.uri))
        flavor = Model.load(local).flavors["python_function"]
        return flavor["loader_module"], local / flavor["data"]


def _plain(run: Any) -> StoredRun:
    info, data = run.info, run.data
    return StoredRun(
        info.run_id,
        info.run_name,
        info.status,
        info.start_time / 1000,
        data.params,
        data.metrics,
        data.tags,
        readable(info.artifact_uri),
    )
