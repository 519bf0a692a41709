"""What a task hands back. The record layer stores and shows it without knowing the task."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

if TYPE_CHECKING:
    import pandas as pd

    from labrun.data.source import Source
    from labrun.figures.chart import Chart


class Model(Protocol):
    """A trained model that can be stored with its run."""

    loader_module: ClassVar[str]
    """The module whose `_load_pyfunc(folder)` reads it back. Stored runs hold this name."""
    requirements: ClassVar[tuple[str, ...]]

    def save(self, folder: Path) -> None: ...

    def predict(self, model_input: Any) -> Any: ...

    def input_example(self) -> pd.DataFrame | None:
        """Return a few rows that it takes, or None if it takes the paths of files."""


@dataclass(frozen=True)
class Handover:
    """Notes, stored as JSON, that `labrun.recall` gives to the campaign's next run."""

    campaign: str
    notes: dict[str, Any]


@dataclass
class Section:
    """One part of the report. Charts are keyed by artifact path, tables by their caption."""

    title: str
    text: str = ""
    numbers: dict[str, str] = field(default_factory=dict)
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


@dataclass
class Result:
    """Tables are keyed by artifact path, whose ending picks the format: csv, xlsx or parquet."""

    title: str
    metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the user should know before trusting the numbers."""
    asides: list[str] = field(default_factory=list)
    """Lines for the terminal, which the report has further down."""
    preview: pd.DataFrame | None = None
    """A table for the terminal."""
    tags: dict[str, str] = field(default_factory=dict)
    unit: str = ""
    """The target's, for the axes of comparisons."""
    unused_settings: set[str] = field(default_factory=set)
    """Those of the task's `conditional_settings` that played no part, and are not logged."""
    source: Source | None = None
    model: Model | None = None
    handover: Handover | None = None

    @property
    def charts(self) -> dict[str, Chart]:
        return {path: chart for section in self.sections for path, chart in section.charts.items()}
