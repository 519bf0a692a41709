"""Running a fixed list of jobs, and summing them up."""

from typing import Any

import pandas as pd

from labrun.config.overrides import key_of
from labrun.result import Result, Section
from labrun.runner.job import Run
from labrun.runner.terminal import ProgressBar
from labrun.sweeps import compare
from labrun.sweeps.family import open_family
from labrun.sweeps.plan import Entry, Plan
from labrun.sweeps.sheet import REPORTED, verdict
from labrun.tracking import tags
from labrun.tracking.reading import StoredRun

_FAILURES_NAMED = 5
_OWN_COLUMNS = ("job", "status", "matches", "run_id", "error")


def run_grid(plan: Plan) -> Run:
    words = plan.parent.overrides[1:]
    command = sorted(
        w for w in words if not key_of(w).startswith(("hydra", "sweep.workers", "sweep.resume"))
    )
    progress = ProgressBar()
    with open_family(plan, command) as family:
        with progress.stage("jobs", len(plan.entries)):
            children = family.run([entry.job for entry in plan.entries], progress)
        result = _summary(plan.entries, children, family.reused)
        finished = {
            child.run_id: child for child in children if child and child.status == "FINISHED"
        }
        compare.add_comparison(
            result, list(finished.values()), family.log.recorder, family.log.store
        )
        family.conclude(result)
    return family.as_run(result)


def _summary(entries: list[Entry], children: list[StoredRun | None], reused: int) -> Result:
    varied = compare.varied([entry.job.params for entry in entries])
    table = pd.DataFrame(
        [_row(entry, child, varied) for entry, child in zip(entries, children, strict=True)]
    )
    failed = table[table.status != "FINISHED"]
    result = Result("Sweep", {"sweep/jobs": len(table), "sweep/failed": len(failed)})
    result.tables = {"results.csv": table, "results.xlsx": table}
    numbers = {"Jobs": len(table), "Finished earlier": reused, "Failed": len(failed)}
    brief = ["job", "status", *compare.headline_metrics(table)]
    if "matches" in table:
        numbers |= {
            "Rows that match": int((table.matches == "yes").sum()),
            "Rows that differ": int(table.matches.str.startswith("no").sum()),
        }
        result.metrics["sweep/mismatches"] = numbers["Rows that differ"]
        brief = [*list(entries[0].extras)[:2], *brief, "matches"]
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


def _row(entry: Entry, child: StoredRun | None, varied: list[str]) -> dict[str, Any]:
    results = child.results if child and child.status == "FINISHED" else {}
    checks = {}
    for short, typed in entry.reported.items():
        checks[f"{short}_reported"] = typed
        checks[f"{short}_matches"] = verdict(typed, results.get(REPORTED[short]))
    if entry.reported:
        verdicts = {short: checks[f"{short}_matches"] for short in entry.reported}
        wrong = [short for short, answer in verdicts.items() if answer not in ("yes", "")]
        checks["matches"] = f"no: {', '.join(wrong)}" if wrong else "yes" * any(verdicts.values())
    return {
        "job": entry.job.name,
        **{
            f"{name} (sheet)" if name in _OWN_COLUMNS else name: cell
            for name, cell in entry.extras.items()
        },
        **{key: entry.job.params.get(key) for key in varied},
        "status": child.status if child else "NOT STARTED",
        **dict(sorted(results.items())),
        **checks,
        "run_id": child.run_id if child else "",
        "error": child.tags.get(tags.CAUSE, "") if child else "It did not reach the store.",
    }
