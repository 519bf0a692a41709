"""The `surrogate` config group: the model inside the search."""

from __future__ import annotations

import importlib.util
import shutil
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from labrun import cores
from labrun.errors import ConfigError, DataError, SetupError
from labrun.models.base import Estimator
from labrun.schema import Component, Several
from labrun.targets import TARGET, instantiate, keywords

if TYPE_CHECKING:
    import numpy as np

Model = Callable[["np.ndarray"], "np.ndarray"]
"""From rows to an array by fit, by mean or spread, and by row."""

_MOST_PROCESS_ROWS = 5_000


@dataclass(frozen=True)
class Surrogate(Component, ABC):
    min_rows = 2

    @abstractmethod
    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
        """Fit once for each seed. The candidates show where predictions will be asked for."""

    def for_strategy(self, strategy: str, n_fits: int) -> tuple[Surrogate, int]:
        """Return the surrogate that the strategy runs on, and how often it is fitted."""
        return self, n_fits

    @classmethod
    def wrap(cls, settings: Mapping[str, Any], key: str) -> Surrogate:
        made = instantiate(settings, key)
        return made if isinstance(made, Surrogate) else Regressor(Estimator(made, settings[TARGET]))


@dataclass(frozen=True)
class Regressor(Surrogate):
    """Any scikit-learn regressor with `predict(X, return_std=True)`, on standardised features."""

    estimator: Estimator

    def __post_init__(self) -> None:
        names = keywords(self.estimator.prototype.predict)
        if names is not None and "return_std" not in names:
            raise ConfigError(
                f"A surrogate needs predict(X, return_std=True), which {self.estimator.name} lacks."
            )

    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        regressors = (self.estimator.build(seed, is_classification=False) for seed in seeds)
        return _model_of(
            [make_pipeline(StandardScaler(), r).fit(known, values) for r in regressors]
        )


@dataclass(frozen=True)
class Forest(Surrogate):
    n_trees: Several | None = None

    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
        import numpy as np

        from labrun.search.lolo_forest import grow_and_predict

        columns, target = np.array(known.T, float, order="C"), np.array(values, float)
        order = columns.argsort(axis=1, kind="stable").astype(np.uint32)

        def predict(rows: np.ndarray) -> np.ndarray:
            others, n_trees = np.array(rows.T, float, order="C"), self.n_trees or len(known)
            arguments = columns, order, target, others, n_trees
            return np.array(cores.thread_map(lambda s: grow_and_predict(*arguments, s), seeds))

        return predict


@dataclass(frozen=True)
class ByStrategy(Forest):
    """One fit of the blend for the strategy `auto`, and the course's forest for the others."""

    def for_strategy(self, strategy: str, n_fits: int) -> tuple[Surrogate, int]:
        return (Blend(), 1) if strategy == "auto" else (Forest(self.n_trees), n_fits)


@dataclass(frozen=True)
class GaussianProcess(Surrogate):
    """Its fit has no randomness, so one forecast stands for all the seeds."""

    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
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

        def predict(rows: np.ndarray) -> np.ndarray:
            forecast = cores.by_blocks(
                lambda part: np.column_stack(fitted.predict(rows[part], return_std=True)), len(rows)
            )
            return np.array([forecast.T] * len(seeds))

        return predict


@dataclass(frozen=True)
class Blend(Surrogate):
    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
        import numpy as np

        from labrun.search.ensemble import Ensemble

        ensembles = [Ensemble(known, values, candidates, seed) for seed in seeds]
        return lambda rows: np.array([ensemble.predict(rows) for ensemble in ensembles])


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

    def fit(
        self, known: np.ndarray, values: np.ndarray, candidates: np.ndarray, seeds: Sequence[int]
    ) -> Model:
        from lolopy.learners import RandomForestRegressor

        try:
            forests = [RandomForestRegressor() for _ in seeds]
        except (OSError, ValueError) as error:
            raise SetupError(
                "Java did not start: try `java -version`, or surrogate=forest."
            ) from error
        for forest, seed in zip(forests, seeds, strict=True):
            forest.fit(known, values, random_seed=seed + 1)  # lolopy takes 0 to mean unseeded
        return _model_of(forests)


def _model_of(regressors: list[Any]) -> Model:
    import numpy as np

    return lambda rows: np.array(
        [regressor.predict(np.array(rows, float), return_std=True) for regressor in regressors]
    )
