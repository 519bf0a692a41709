"""Running a fixed list of jobs, and summing them up."""

from typing import Any

import pandas as pd

from labrun.config.overrides import key_of
from labrun.result import Result, Section
from labrun.runner.job import Run, finished_run
from labrun.sweeps import compare, reported
from labrun.sweeps.launching import Launching
from labrun.sweeps.parent import open_parent
from labrun.sweeps.plan import Entry, Plan
from labrun.tracking import tags
from labrun.tracking.reading import StoredRun

_FAILURES_NAMED = 5
_NO_PART_OF_THE_COMMAND = ("hydra", "sweep.workers", "sweep.resume", "tracking.user")


def run_grid(plan: Plan, launching: Launching) -> Run:
    words = plan.parent.overrides
    command = sorted(w for w in words if not key_of(w).startswith(_NO_PART_OF_THE_COMMAND))
    with open_parent(plan.parent, [*command, *plan.parent.flags[1:]], launching) as parent:
        children = parent.run([entry.job for entry in plan.entries])
        result = _summary(plan.entries, children, parent.reused)
        finished = {c.run_id: c for c in children if c and c.status == "FINISHED"}
        compare.add_comparison(result, list(finished.values()), parent.log.store)
        parent.conclude(result)
    return finished_run(parent.log, result)


def _summary(entries: list[Entry], children: list[StoredRun | None], reused: int) -> Result:
    varied = compare.varied([entry.job.params for entry in entries], every_group=True)
    metrics = sorted({key for child in children if child for key in child.results})
    claims = reported.reporting_columns(entries[0].cells, metrics)
    pairs = list(zip(entries, children, strict=True))
    table = pd.DataFrame([_row(entry, child, varied, claims) for entry, child in pairs])
    carried = [name for name in entries[0].cells if name not in claims]
    headings = [f"{name} (sheet)" if name in table else name for name in carried]
    for position, (name, heading) in enumerate(zip(carried, headings, strict=True), start=1):
        table.insert(position, heading, [entry.cells[name] for entry in entries])
    failed = table[table.status != "FINISHED"]
    result = Result("Sweep", {"sweep/jobs": len(table), "sweep/failed": len(failed)})
    result.tables = {"results.csv": table, "results.xlsx": table}
    numbers = {"Jobs": len(table), "Finished earlier": reused, "Failed": len(failed)}
    brief = ["job", "status", *compare.headline_metrics(name for name in metrics if name in table)]
    if claims:
        numbers |= {
            "Rows that match": int((table.matches == "yes").sum()),
            "Rows that differ": int(table.matches.str.startswith("no:").sum()),
        }
        result.metrics["sweep/mismatches"] = numbers["Rows that differ"]
        counts = table.filter(regex="_matches$").eq(reported.NOT_CHECKED).sum()
        result.notes += [
            f"{name.removesuffix('_matches')} could not be checked in {count} of {len(table)} "
            "rows, since their jobs did not compute it."
            for name, count in counts[counts > 0].items()
        ]
        brief = [*headings[:2], *brief, "matches"]
    if len(failed):
        result.tags[tags.CAUSE] = f"{len(failed)} of {len(table)} jobs failed."
        result.notes.append(f"{result.tags[tags.CAUSE]} Repeat the command to run only those.")
        result.notes += [
            f"{row.job}: {row.error}" for row in failed.head(_FAILURES_NAMED).itertuples()
        ]
    shown = {label: str(number) for label, number in numbers.items()}
    result.sections.append(
        Section(
            "Jobs",
            numbers=shown,
            tables={"results.csv has every metric": table[list(dict.fromkeys(brief))]},
        )
    )
    return result


def _row(
    entry: Entry, child: StoredRun | None, varied: list[str], claims: list[str]
) -> dict[str, Any]:
    results = child.results if child and child.status == "FINISHED" else {}
    return {
        "job": entry.job.name,
        **{key: entry.job.params.get(key) for key in varied},
        "status": child.status if child else "NOT STARTED",
        **dict(sorted(results.items())),
        **(
            reported.checks({name: entry.cells[name] for name in claims}, results) if claims else {}
        ),
        "run_id": child.run_id if child else "",
        "error": child.tags.get(tags.CAUSE, "") if child else "It did not reach the store.",
    }
