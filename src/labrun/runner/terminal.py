"""What a run shows in the terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich import progress as bars
from rich.console import Console
from rich.table import Table

from labrun.progress import Progress
from labrun.reports.page import cell_text

if TYPE_CHECKING:
    from labrun.runner.job import Run

_DETAILS = ("_low", "_high", "/enhancement", "/acceleration")


def console(stderr: bool = False) -> Console:
    """Return a console that prints users' text as it is, and never breaks a path in two."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


class ProgressBar(Progress):
    """Shows the current stage as a bar that goes away when the stage is done."""

    def __init__(self, animated: bool = True) -> None:
        """A bar that is not animated is drawn only as it advances, and leaves pdb its prompt."""
        super().__init__()
        self._animated = animated
        self._console = console(stderr=True)
        self._bar: tuple[bars.Progress, bars.TaskID] | None = None

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[None]:
        if not self._console.is_terminal:
            yield
            return
        columns = [
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.fields[latest]}", markup=False),
        ]
        with bars.Progress(
            *columns,
            console=self._console,
            transient=True,
            auto_refresh=self._animated,
            refresh_per_second=4,
        ) as bar:
            self._bar = bar, bar.add_task(name, total=total, latest="")
            yield
        self._bar = None

    def advance(self) -> None:
        if self._bar:
            self._bar[0].update(self._bar[1], advance=1, refresh=not self._animated)

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        if self._bar:
            latest = "  ".join(f"{key} {value:.4g}" for key, value in list(metrics.items())[:2])
            self._bar[0].update(self._bar[1], latest=latest)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print whole cells, however narrow the terminal is."""
    table = Table(box=box.SIMPLE, pad_edge=False, collapse_padding=True)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    for column in columns:
        table.add_column(column, no_wrap=True)
    for row in rows:
        table.add_row(*(cell_text(row.get(column)) for column in columns))
    Console(markup=False, highlight=False, emoji=False, width=1000).print(table)


def show_run(run: Run) -> None:
    table = Table(box=box.SIMPLE, show_header=False)
    table.add_column()
    table.add_column(justify="right")
    for key, value in run.metrics.items():
        if not key.startswith("fold") and not key.endswith(_DETAILS):
            table.add_row(key, cell_text(value))
    out = console()
    out.print(f"{run.result.title}  ({run.name})", style="bold")
    out.print(table)
    if run.result.preview is not None:
        print_table(run.result.preview.to_dict("records"))
    show_notes(run)


def show_notes(run: Run) -> None:
    out = console()
    for note in run.result.notes + run.result.asides:
        out.print(note, style="yellow")
    out.print(f"Run     {run.run_id}\nReport  {run.report}")
