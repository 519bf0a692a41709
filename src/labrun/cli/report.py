"""`labrun report`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from labrun.data.source import digest
from labrun.errors import TrackingError
from labrun.reports.page import RunInfo, render
from labrun.result import Result, Section
from labrun.sweeps import compare
from labrun.tracking import reading, tags
from labrun.tracking.reading import StoredRun
from labrun.tracking.store import Store


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="labrun report", description="Print where a run's report is, or compare several runs."
    )
    parser.add_argument("runs", nargs="+", metavar="RUN", help="a run id, or its unique start")
    parser.add_argument("-o", "--output", type=Path, help="the HTML file to write")
    options = parser.parse_args(arguments)

    store = Store.current()
    runs = [reading.find(store, start) for start in options.runs]
    if len(runs) > 1:
        members = {member.run_id: member for run in runs for member in reading.members(store, run)}
        page = _comparison(store, list(members.values()), options.runs)
        name = f"comparison-{digest(sorted(members))[:8]}.html"
    else:
        (run,) = runs
        if run.status != "FINISHED" and tags.SWEEP_KEY not in run.tags:
            raise TrackingError(
                f"{run.name} is {run.status}, and has no report. {run.tags.get(tags.CAUSE, '')}"
            )
        if not options.output and (stored := Path(run.artifacts, "report.html")).is_file():
            print(stored)
            return 0
        page, name = (
            reading.artifact_text(store, run.run_id, "report.html"),
            f"report-{run.run_id[:8]}.html",
        )
    file = options.output or Path(name)
    file.write_text(page, encoding="utf-8")
    print(file.resolve())
    return 0


def _comparison(store: Store, runs: list[StoredRun], typed: list[str]) -> str:
    keys = compare.differing([run.params for run in runs])
    metrics = compare.headline_metrics(sorted({key for run in runs for key in run.results}))
    table = pd.DataFrame(
        {
            "run": run.run_id[:8],
            "name": run.name,
            "status": run.status,
            **{key: run.params.get(key, "not used") for key in keys},
            **{key: run.metrics.get(key) for key in metrics},
        }
        for run in runs
    )
    result = Result(
        "Comparison of runs", sections=[Section("Runs", tables={"What differs": table})]
    )
    compare.add_comparison(result, [run for run in runs if run.status == "FINISHED"], store)
    pictures = {path: chart.png() for path, chart in result.charts.items()}
    return render(
        result, pictures, RunInfo(f"{len(runs)} runs", f"labrun report {' '.join(typed)}")
    )
