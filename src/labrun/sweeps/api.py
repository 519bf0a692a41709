"""What `labrun.sweep` and `train.py -m` do."""

from collections.abc import Sequence

from labrun.config import loader
from labrun.interrupts import interruptible
from labrun.runner.job import Run
from labrun.runner.terminal import console, print_table
from labrun.sweeps.plan import make_plan
from labrun.tracking import tags

_MOST_ROWS_SHOWN = 40


def sweep_overrides(overrides: Sequence[str]) -> Run:
    loader.refresh()
    plan = make_plan(overrides)
    with interruptible():
        if plan.parent.tune:
            from labrun.sweeps.tuning import tune

            return tune(plan)
        from labrun.sweeps.grid import run_grid

        return run_grid(plan)


def show_sweep(parent: Run) -> int:
    """Print the summary, and return the exit status."""
    result, out = parent.result, console()
    out.print(f"{result.title}  ({parent.name})", style="bold")
    table = next(iter(result.sections[0].tables.values()))
    print_table(table.head(_MOST_ROWS_SHOWN).to_dict("records"))
    if len(table) > _MOST_ROWS_SHOWN:
        out.print(f"... and {len(table) - _MOST_ROWS_SHOWN} more, in results.csv.")
    out.print(
        "; ".join(f"{label}: {number}" for label, number in result.sections[0].numbers.items())
    )
    for note in result.notes:
        out.print(note, style="yellow")
    out.print(f"Run     {parent.run_id}\nReport  {parent.report}")
    return int(tags.CAUSE in result.tags)
