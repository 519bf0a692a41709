"""What every task is: a subclass of `Task`, or a plain function."""

import numbers
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from labrun import paths, schema
from labrun.data.source import checksum, digest
from labrun.errors import ConfigError
from labrun.progress import Progress
from labrun.result import Result, Section
from labrun.targets import TARGET, keywords, locate


@dataclass(frozen=True)
class Task(schema.Component, ABC):
    """A typed config that can be run. Its fields are the keys of its file in `conf/task`."""

    seed: schema.Seed

    conditional_settings: ClassVar[tuple[str, ...]] = ()
    """Keys or sections that are logged only at the end, if the run turns out to use them."""

    @abstractmethod
    def run(self, progress: Progress) -> Result: ...

    def validate(self, progress: Progress, n_folds: int) -> Result:
        """Score the config for tuning, without a look at the test rows.

        The result's first `val/` metric is the objective. Report it by step too, to allow pruning.
        """
        raise ConfigError("This task cannot be tuned: it has no validation rows.")

    def threads(self) -> int:
        """Return the threads that it must have in a sweep to give the numbers it gives alone."""
        return 1

    def files_checksum(self) -> str:
        """Return a checksum of the user's files that it reads, which its config does not pin."""
        return ""

    @classmethod
    def wrap(cls, settings: Mapping[str, Any], key: str) -> "Task":
        function = locate(settings[TARGET])
        if isinstance(function, type) or not callable(function):
            return super().wrap(settings, key)
        seed = schema.convert(settings.get("seed", 0), schema.Seed, "seed")
        task = FunctionTask(seed, function, dict(settings), f"{key}." if key else "")
        task.arguments(Progress(), objects=False)
        return task


@dataclass(frozen=True)
class FunctionTask(Task):
    """Calls a function with the task's keys, and with `seed` and `progress` if it takes them."""

    function: Callable[..., Any]
    settings: dict[str, Any]
    prefix: str

    def arguments(self, progress: Progress, objects: bool = True) -> dict[str, Any]:
        given, names = dict(self.settings), keywords(self.function)
        if names is not None and "seed" not in names:
            given.pop("seed", None)
        if "progress" in (names or []):
            given.setdefault("progress", progress)
        return schema.arguments(self.function, given, self.prefix, objects)

    def run(self, progress: Progress) -> Result:
        name, answer = self.settings[TARGET], self.function(**self.arguments(progress))
        if isinstance(answer, Result):
            return answer
        try:
            named = {"value": answer} if isinstance(answer, numbers.Real) else dict(answer or {})
            metrics = {str(key): float(value) for key, value in named.items()}
        except (TypeError, ValueError):
            raise ConfigError(
                f"{name} must return a dict of numbers or a Result, not {answer!r:.200}."
            ) from None
        shown = {key: f"{value:.6g}" for key, value in metrics.items()}
        return Result(name, metrics, sections=[Section("Metrics", numbers=shown)])

    def validate(self, progress: Progress, n_folds: int) -> Result:
        return self.run(progress)

    def files_checksum(self) -> str:
        return digest(_checksums(self.settings))


def _checksums(value: Any) -> object:
    """Checksum every file that a setting names, at any depth."""
    if isinstance(value, dict | list):
        return [_checksums(item) for item in (value.values() if isinstance(value, dict) else value)]
    try:
        return checksum(paths.absolute(value)) if paths.absolute(value).is_file() else None
    except (OSError, RuntimeError, TypeError, ValueError):  # it is no path
        return None
