"""`labrun reproduce`."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

from labrun.config.composing import compose
from labrun.config.overrides import written
from labrun.config.stored import overrides_for
from labrun.data.cache import replacing
from labrun.errors import TrackingError
from labrun.runner.job import run_job
from labrun.runner.terminal import ProgressBar
from labrun.tracking import reading, tags
from labrun.tracking.reading import StoredRun
from labrun.tracking.store import FRAMES, Store

TOLERANCE = 1e-9


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="labrun reproduce",
        description="Run a stored config again. Exits with 1 if the data or a metric differs.",
    )
    parser.add_argument(
        "run", metavar="RUN", help="a run id or its unique start; a sweep means its jobs"
    )
    options = parser.parse_args(arguments)

    store = Store.current()
    named = reading.find(store, options.run)
    originals = reading.members(store, named)
    if "trial" in named.params:
        raise TrackingError("A trial depends on those before it. Reproduce its tuning's winner.")
    if not originals or originals[0].status != "FINISHED":
        raise TrackingError(f"{named.name} is {named.status}, so it has no results to reproduce.")
    reproduced = []
    for original in originals:
        words = overrides_for(reading.artifact_text(store, original.run_id, "config.yaml"))
        job = compose([*words, written("tracking.run_name", f"reproduction of {original.name}")])
        frame = Path(original.params.get("dataset.path", ""))
        if frame.parent.parent == Path(FRAMES) and not frame.exists():
            content = reading.artifact(store, original.run_id, "data.parquet")
            with replacing(frame) as draft:
                draft.write_bytes(content)
        run = run_job(job, ProgressBar(), {tags.REPRODUCES: original.run_id})
        reproduced.append(_tell(original, reading.get(store, run.run_id)))
    return 0 if all(reproduced) else 1


def _tell(then: StoredRun, now: StoredRun) -> bool:
    """Print the verdict with what has changed, and return whether the run reproduced."""
    differences = [
        f"{key}: {value!r} then, {now.results.get(key, 'missing')!r} now"
        for key, value in sorted(then.results.items())
        if not _same(value, now.results.get(key))
    ]
    changed = {
        key: f"{then.tags.get(key, 'none')} then, {now.tags.get(key, 'none')} now"
        for key in then.tags | now.tags
        if then.tags.get(key) != now.tags.get(key)
    }
    causes = (
        [f"the data: SHA-256 {changed[tags.DATA_CHECKSUM]}"]
        if tags.DATA_CHECKSUM in changed
        else []
    )
    reproduced = not differences and not causes
    causes += [
        f"the version of {key.removeprefix(tags.VERSION_PREFIX)}: {change}"
        for key, change in sorted(changed.items())
        if key.startswith(tags.VERSION_PREFIX)
    ]
    if tags.CODE in changed:
        causes.append(f"the code (git commit: {changed.get(tags.COMMIT, 'the same')})")
    if "device.name" in changed:
        causes.append(f"the device: {changed['device.name']}")

    verdict = "reproduced" if reproduced else "DID NOT reproduce"
    matching = len(then.results) - len(differences)
    print(f"{then.name} {verdict}: {matching} of {len(then.results)} metrics match.")
    print(f"  The new run is {now.run_id}.")
    for line in [*differences, *(f"Changed: {cause}" for cause in causes)]:
        print(f"  {line}")
    if not causes:
        print("  The data, package versions and code are the same.")
    return reproduced


def _same(then: float, now: float | None) -> bool:
    if now is None:
        return False
    return math.isclose(then, now, rel_tol=TOLERANCE, abs_tol=1e-12) or (
        math.isnan(then) and math.isnan(now)
    )
