"""The `surrogate` config group: the model inside the search."""

from __future__ import annotations

import importlib.util
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun import cores
from labrun.errors import SetupError
from labrun.schema import Several

if TYPE_CHECKING:
    import numpy as np

    Forecast = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Surrogate(ABC):
    min_rows = 2

    @abstractmethod
    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Forecast]:
        """Fit once for each seed, and return the candidates' predicted means and spreads."""


@dataclass(frozen=True)
class Forest(Surrogate):
    n_trees: Several | None = None

    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Forecast]:
        import numpy as np

        from labrun.search.kernel import grow_and_predict

        columns, open_columns = (np.array(rows.T, float, order="C") for rows in (known, candidates))
        order = columns.argsort(axis=1, kind="stable").astype(np.uint32)
        arguments = (
            columns,
            order,
            np.array(values, float),
            open_columns,
            self.n_trees or len(known),
        )
        return cores.thread_map(lambda seed: grow_and_predict(*arguments, seed), seeds)


@dataclass(frozen=True)
class Lolopy(Surrogate):
    min_rows = 8

    def __post_init__(self) -> None:
        if not importlib.util.find_spec("lolopy"):
            raise SetupError('surrogate=lolopy needs lolopy: run pip install ".[lolopy]".')
        if not shutil.which("java"):
            raise SetupError(
                "surrogate=lolopy needs Java, and there is no `java` on the PATH. Install a Java "
                "runtime, or use surrogate=forest, which has the same statistics."
            )

    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Forecast]:
        import numpy as np
        from lolopy.learners import RandomForestRegressor

        try:
            forest = RandomForestRegressor()
        except (OSError, ValueError) as error:
            raise SetupError(
                "Java did not start: try `java -version`, or surrogate=forest."
            ) from error
        forecasts = []
        for seed in seeds:
            forest.fit(known, values, random_seed=seed + 1)  # lolopy takes 0 to mean unseeded
            forecasts.append(forest.predict(np.array(candidates, float), return_std=True))
            forest.clear_model()
        return forecasts
