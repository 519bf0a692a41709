"""Progress reporting for tasks."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class Progress:
    """Times a task's stages and keeps its metrics by step. Subclasses also show or log them."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.context = ""
        self.history: list[tuple[int, Mapping[str, float]]] = []

    @contextmanager
    def stage(self, name: str, total: int | None = None) -> Iterator[None]:
        """Time a stage, within which `advance` is called `total` times."""
        started = time.perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0.0) + time.perf_counter() - started

    @contextmanager
    def about(self, context: str) -> Iterator[None]:
        """Say what the stages within are part of, such as a fold."""
        self.context = context
        yield
        self.context = ""

    def advance(self) -> None:
        """Count one unit of the current stage as done."""

    def step(self, number: int, metrics: Mapping[str, float]) -> None:
        """Report the metrics of one epoch or fold."""
        self.history.append((number, metrics))
