"""What the sweeper plugin does: plan the jobs, run them under one parent, and sum them up."""

import sys
from collections.abc import Sequence

from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from labrun.interrupts import interruptible
from labrun.runner.job import Run
from labrun.runner.terminal import console, print_table, show_notes
from labrun.sweeps.launching import Launching
from labrun.sweeps.plan import make_plan
from labrun.tracking import tags

_MOST_ROWS_SHOWN = 40


def run_sweep(
    arguments: Sequence[str],
    hydra_context: HydraContext,
    task_function: TaskFunction,
    config: DictConfig,
) -> Run:
    plan = make_plan(arguments, config, hydra_context.config_loader)
    with interruptible():
        launching = Launching(hydra_context, task_function, config)
        if plan.parent.tune:
            from labrun.sweeps.tuning import tune

            return tune(plan, launching)
        from labrun.sweeps.grid import run_grid

        return run_grid(plan, launching)


def show_sweep(parent: Run) -> None:
    """Print the summary, and exit with 1 if a job failed."""
    result, out = parent.result, console()
    out.print(f"{result.title}  ({parent.name})", style="bold")
    table = next(iter(result.sections[0].tables.values()))
    print_table(table.head(_MOST_ROWS_SHOWN).to_dict("records"))
    if len(table) > _MOST_ROWS_SHOWN:
        out.print(f"... and {len(table) - _MOST_ROWS_SHOWN} more, in results.csv.")
    out.print("; ".join(f"{label}: {n}" for label, n in result.sections[0].numbers.items()))
    show_notes(parent)
    if tags.CAUSE in result.tags:
        sys.exit(1)
