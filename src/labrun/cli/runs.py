"""`labrun runs`."""

import argparse
import re
from collections.abc import Sequence
from datetime import datetime

from labrun.errors import ConfigError
from labrun.runner.terminal import print_table
from labrun.sweeps.compare import headline_metrics
from labrun.tracking import reading, tags, writing
from labrun.tracking.store import Store

_CONDITION = re.compile(r"([\w./-]+)(>=|<=|!=|=|>|<)([^']*)")


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="labrun runs", description="List runs, newest first.")
    parser.add_argument(
        "conditions", nargs="*", help="on settings or metrics: seed=7 'test/r2>0.8'"
    )
    parser.add_argument(
        "--status", type=str.upper, choices=["FINISHED", "FAILED", "KILLED", "RUNNING"]
    )
    parser.add_argument("--parent", metavar="RUN", help="only the jobs of this sweep")
    parser.add_argument("--sort", metavar="METRIC", help="lowest first")
    parser.add_argument("--descending", action="store_true", help="with --sort, highest first")
    parser.add_argument("--limit", type=int, default=30, help="0 lists all")
    options = parser.parse_intermixed_args(arguments)

    store = Store.current()
    writing.end_abandoned(store)
    clauses = [_clause(store, condition) for condition in options.conditions]
    if options.status:
        clauses.append(f"attributes.status = '{options.status}'")
    if options.parent:
        clauses.append(f"tags.`{tags.PARENT}` = '{reading.find(store, options.parent).run_id}'")
    order = options.sort and f"metrics.`{options.sort}` {'DESC' if options.descending else 'ASC'}"
    runs = reading.search(
        store, " AND ".join(clauses), limit=max(options.limit, 0) or None, order=order
    )
    if not runs:
        print(f"No such runs in {store}.")
        return 0
    available = sorted({key for run in runs for key in run.metrics})
    asked = [
        name for name in available if name == options.sort or any(f"`{name}`" in c for c in clauses)
    ]
    metrics = dict.fromkeys([*asked, *headline_metrics(available)])
    print_table(
        [
            {
                "run": run.run_id[:8],
                "started": f"{datetime.fromtimestamp(run.started):%Y-%m-%d %H:%M}",
                "status": run.status,
                **{name: run.metrics.get(name) for name in metrics},
                "name": ("└ " if tags.PARENT in run.tags else "") + run.name,
            }
            for run in runs
        ]
    )
    return 0


def _clause(store: Store, condition: str) -> str:
    if match := _CONDITION.fullmatch(condition):
        key, comparison, value = match.groups()
        is_setting = "/" not in key and reading.search(store, f"params.`{key}` LIKE '%'", limit=1)
        if not is_setting and re.fullmatch(r"-?[\d.]+(e-?\d+)?", value):
            return f"metrics.`{key}` {comparison} {value}"
        if "/" not in key and comparison in ("=", "!="):
            return f"params.`{key}` {comparison} '{value}'"
    raise ConfigError(
        f"Cannot read the condition {condition!r}. Compare a setting with = or != (seed=7), "
        "or a metric with a number ('test/r2>0.8')."
    )
