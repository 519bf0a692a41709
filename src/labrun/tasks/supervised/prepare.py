"""From a data set to usable rows of features."""

from dataclasses import dataclass, replace

import numpy as np

from labrun.data.datasets import TableDataset
from labrun.data.samples import Samples
from labrun.materials.config import Features
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.models.stored import with_features
from labrun.progress import Progress


@dataclass(frozen=True)
class Prepared:
    """`samples.inputs` has features in place of the formula. `columns` are those it came from."""

    samples: Samples
    columns: list[str]
    featurizer: FormulaFeaturizer | None


def prepare(dataset: TableDataset, features: Features, progress: Progress) -> Prepared:
    with progress.stage("data"):
        samples = dataset.load()
    columns = list(samples.inputs.columns)
    if samples.formula is None:
        return Prepared(samples, columns, None)
    with progress.stage("features"):
        featurizer = features.build(dataset.final_y_is_yttrium)
        formulas = samples.inputs[samples.formula]
        compositions = featurizer.read(formulas)
        table = featurizer.featurize(compositions)
        incomplete = np.flatnonzero(np.isnan(table).any(axis=1)).tolist()
        reasons = dict.fromkeys(incomplete, "an element lacks data for a feature")
        inputs = with_features(samples.inputs, samples.formula, featurizer, table)
        usable = replace(samples, inputs=inputs).reject(reasons | compositions.problems, formulas)
    return Prepared(usable, columns, featurizer)
