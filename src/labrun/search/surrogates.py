"""The `surrogate` config group: the model inside the search."""

from __future__ import annotations

import importlib.util
import shutil
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from labrun import cores
from labrun.errors import DataError, SetupError
from labrun.schema import Several

if TYPE_CHECKING:
    import numpy as np

    Prediction = tuple[np.ndarray, np.ndarray]

_MOST_PROCESS_ROWS = 5_000


@dataclass(frozen=True)
class Surrogate(ABC):
    min_rows = 2

    @abstractmethod
    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Prediction]:
        """Fit once for each seed, and return the candidates' predicted means and spreads."""


@dataclass(frozen=True)
class Forest(Surrogate):
    n_trees: Several | None = None

    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Prediction]:
        import numpy as np

        from labrun.search.lolo_forest import grow_and_predict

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
class GaussianProcess(Surrogate):
    """Its fit has no randomness, so one forecast stands for all the seeds."""

    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Prediction]:
        import numpy as np
        from sklearn.gaussian_process import GaussianProcessRegressor, kernels
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        if len(known) > _MOST_PROCESS_ROWS:
            raise DataError(
                f"surrogate=gp takes up to {_MOST_PROCESS_ROWS:,} measured rows, not "
                f"{len(known):,}. Use surrogate=blend."
            )
        typical = known.shape[1] ** 0.5  # of distances between standardised rows
        smooth = kernels.ConstantKernel(1, (0.1, 100)) * kernels.Matern(
            typical, (typical / 10, typical * 10), nu=2.5
        )
        process = GaussianProcessRegressor(
            smooth + kernels.WhiteKernel(0.05, (1e-4, 1)), normalize_y=True
        )
        with cores.one_blas_thread(), warnings.catch_warnings(action="ignore"):
            fitted = make_pipeline(StandardScaler(), process).fit(known, values)
            mean, spread = cores.by_blocks(
                lambda part: np.column_stack(fitted.predict(candidates[part], return_std=True)),
                len(candidates),
            ).T
        return [(mean, spread)] * len(seeds)


@dataclass(frozen=True)
class Blend(Surrogate):
    def forecasts(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> list[Prediction]:
        from labrun.search.ensemble import forecast

        return [forecast(known, values, candidates, seed) for seed in seeds]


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
    ) -> list[Prediction]:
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
