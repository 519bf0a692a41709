"""What a campaign's run hands over to the next."""

import hashlib
import json
from typing import Any, NamedTuple

from labrun.tracking import reading, tags
from labrun.tracking.store import Store

HANDOVER = "campaign/history.json"


class Recalled(NamedTuple):
    run_id: str
    notes: dict[str, Any]


def key_of(campaign: str) -> str:
    """Return a stand-in for the user's text that is safe in a query."""
    return hashlib.sha256(campaign.encode()).hexdigest()


def recall(campaign: str) -> Recalled | None:
    """Return what the campaign's latest finished run handed over. Outside a run, nothing."""
    import mlflow

    if not (active := mlflow.active_run()):
        return None
    store = Store.current()
    where = f"tags.`{tags.CAMPAIGN_KEY}` = '{key_of(campaign)}' AND status = 'FINISHED'"
    run = reading.latest_of(active.data.tags[tags.USER], store, where)
    if run is None:
        return None
    return Recalled(run.run_id, json.loads(reading.artifact_text(store, run.run_id, HANDOVER)))
