"""`labrun report`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from labrun.data.source import digest
from labrun.errors import TrackingError
from labrun.figures.chart import Chart
from labrun.reports import figures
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
    parser.add_argument(
        "--figures", type=Path, metavar="FOLDER", help="write each figure, and its data as CSV"
    )
    parser.add_argument("--format", choices=["pdf", "svg"], default="pdf", help="of the figures")
    options = parser.parse_args(arguments)

    store = Store.current()
    runs = [reading.find(store, start) for start in options.runs]
    if len(runs) > 1:
        members = {member.run_id: member for run in runs for member in reading.members(store, run)}
        result = _comparison(store, list(members.values()))
        if options.figures:
            return _write_figures(result.charts, options.figures, options.format)
        pictures = {path: chart.png() for path, chart in result.charts.items()}
        command = f"labrun report {' '.join(options.runs)}"
        page = render(result, pictures, RunInfo(f"{len(members)} runs", command))
        name = f"comparison-{digest(sorted(members))[:8]}.html"
    else:
        (run,) = runs
        if run.status != "FINISHED" and tags.SWEEP_KEY not in run.tags:
            raise TrackingError(
                f"{run.name} is {run.status}, and has no report. {run.tags.get(tags.CAUSE, '')}"
            )
        if options.figures:
            return _write_figures(_stored_charts(store, run), options.figures, options.format)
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


def _stored_charts(store: Store, run: StoredRun) -> dict[str, Chart]:
    try:
        return figures.load(reading.artifact(store, run.run_id, figures.FILE))
    except TrackingError:
        raise TrackingError(
            f"{run.name} has no stored figures. If an earlier labrun made it, run "
            f"`labrun reproduce {run.run_id[:8]}`, and take them from the new run."
        ) from None


def _write_figures(charts: dict[str, Chart], folder: Path, ending: str) -> int:
    figures.write(charts, folder, ending)
    print(f"{len(charts)} figures are in {folder.resolve()}")
    return 0


def _comparison(store: Store, runs: list[StoredRun]) -> Result:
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
    return result
