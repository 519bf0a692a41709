"""Reading runs back, as plain data."""

import functools
import itertools
import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labrun.errors import TrackingError
from labrun.tracking import tags
from labrun.tracking.store import Store, readable


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    experiment_id: str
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
    experiment_id: str | None = None,
    limit: int | None = None,
    order: str | None = None,
) -> list[StoredRun]:
    """Return the runs that match an MLflow filter, by default the newest first."""
    if not store.address and not store.database.exists():
        return []
    with store.client() as client:
        everywhere = (each.experiment_id for each in _pages(client.search_experiments))
        if not (ids := [experiment_id] if experiment_id else list(everywhere)):
            return []
        search_runs = functools.partial(
            client.search_runs,
            ids,
            where,
            max_results=min(limit or 1000, 1000),
            order_by=[order] if order else None,
        )
        return [_plain(run) for run in itertools.islice(_pages(search_runs), limit)]


def _pages(search: Callable[..., Any]) -> Iterator[Any]:
    yield from (page := search())
    while page.token:
        yield from (page := search(page_token=page.token))


def latest_of(
    user: str, store: Store, where: str, experiment_id: str | None = None
) -> StoredRun | None:
    """Return the user's newest match. In `./mlruns`, every run is the user's.

    So is one that names nobody, as those of format 1 do.
    """
    runs = search(store, where, experiment_id, None if store.address else 1)
    return next((r for r in runs if not store.address or r.tags.get(tags.USER, user) == user), None)


def get(store: Store, run_id: str) -> StoredRun:
    with store.client() as client:
        return _plain(client.get_run(run_id))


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


def history(store: Store, run_id: str, metric: str) -> dict[int, float]:
    with store.client() as client:
        return {point.step: point.value for point in client.get_metric_history(run_id, metric)}


def artifact_text(store: Store, run_id: str, path: str) -> str:
    return artifact(store, run_id, path).decode().replace("\r\n", "\n")


def artifact(store: Store, run_id: str, path: str) -> bytes:
    with store.client() as client, tempfile.TemporaryDirectory() as folder:
        return Path(client.download_artifacts(run_id, path, folder)).read_bytes()


def _plain(run: Any) -> StoredRun:
    info, data = run.info, run.data
    return StoredRun(
        info.run_id,
        info.experiment_id,
        info.run_name,
        info.status,
        info.start_time / 1000,
        data.params,
        data.metrics,
        data.tags,
        readable(info.artifact_uri),
    )
