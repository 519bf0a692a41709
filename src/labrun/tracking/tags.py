"""The names of the tags that labrun gives its runs. Stored runs hold them."""

import hashlib

CAMPAIGN_KEY = "labrun.campaign"
CAUSE = "labrun.error"
COMMAND = "labrun.command"
DATA_CHECKSUM = "labrun.data_sha256"
JOB_KEY = "labrun.job"
PARENT = "mlflow.parentRunId"
PROCESS = "labrun.process"
REPRODUCES = "labrun.reproduces"
SUPERSEDED = "labrun.superseded"
SWEEP_KEY = "labrun.sweep"
TRIAL = "labrun.trial"


def campaign_key(name: str) -> str:
    """Return a stand-in for the user's text that is safe in a query."""
    return hashlib.sha256(name.encode()).hexdigest()
