"""From a data set to usable rows of features."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.data.cache import Arrays, cached, one_at_a_time
from labrun.data.datasets import TableDataset
from labrun.data.inputs import Inputs, with_features
from labrun.data.samples import Samples
from labrun.data.source import checksum, digest
from labrun.materials import identity
from labrun.materials.config import Features
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.materials.formulas import Compositions
from labrun.models.domain import Domain
from labrun.models.intervals import Calibration
from labrun.models.stored import StoredPredictor
from labrun.progress import Progress

_MOST_ROWS_CACHED = 100_000


@dataclass(frozen=True)
class Prepared:
    """`samples.inputs` has features in place of the formula, and `raw` what they came from."""

    samples: Samples
    raw: pd.DataFrame
    featurizer: FormulaFeaturizer | None

    def predictor(
        self, pipeline: Pipeline, train: Samples, calibration: Calibration | None
    ) -> StoredPredictor:
        inputs, values = Inputs.of(self.raw, train.formula), self.raw.loc[train.inputs.index]
        compositions = (
            self.featurizer.read(values[train.formula]) if self.featurizer else Compositions([], {})
        )
        return StoredPredictor(
            inputs, self.featurizer, pipeline, Domain.of(inputs, values, compositions), calibration
        )


def prepare(dataset: TableDataset, features: Features, progress: Progress) -> Prepared:
    with progress.stage("data"):
        samples = dataset.load()
    raw = samples.inputs
    if samples.formula is None:
        twins = (
            pd.util.hash_pandas_object(raw, index=False) if dataset.keep_twins_together else None
        )
        return Prepared(replace(samples, twins=twins), raw, None)
    with progress.stage("features"):
        featurizer = features.build(dataset.nominal, dataset.final_y_is_yttrium)
        formulas = raw[samples.formula]
        arrays = _features(featurizer, formulas.tolist())
        incomplete = np.flatnonzero(~arrays["complete"] & dataset.drop_incomplete).tolist()
        reasons = dict.fromkeys(incomplete, "an element lacks data for a feature")
        reasons |= zip(arrays["refused"].tolist(), arrays["reasons"].tolist(), strict=True)
        samples = replace(
            samples,
            inputs=with_features(
                raw, samples.formula, featurizer.get_feature_names_out(), arrays["table"]
            ),
            twins=pd.Series(arrays["material"]) if dataset.keep_twins_together else None,
            families=pd.Series(arrays["element_set"])
            if samples.families is None
            else samples.families,
        )
        usable = samples.reject(
            {raw.index[i]: (formulas.iloc[i], reason) for i, reason in reasons.items()}
        )
    return Prepared(usable, raw, featurizer)


def _features(featurizer: FormulaFeaturizer, formulas: list[str]) -> Arrays:
    """Return all that follows from the formulas, computed once for a whole sweep."""

    def compute() -> Arrays:
        compositions = featurizer.read(formulas)
        return {
            "table": featurizer.featurize(compositions),
            **identity.describe(compositions),
            "refused": np.array(list(compositions.problems), int),
            "reasons": np.array(list(compositions.problems.values()), str),
        }

    if len(formulas) > _MOST_ROWS_CACHED:
        return compute()
    code = [checksum(file) for file in sorted(Path(identity.__file__).parent.glob("*.py"))]
    libraries = [version(name) for name in ("matminer", "numpy", "pymatgen", "pymatgen-core")]
    key = digest([formulas, featurizer.get_params(), code, libraries])
    with one_at_a_time(key):
        return cached("features", key, compute)
