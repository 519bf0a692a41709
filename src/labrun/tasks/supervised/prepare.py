"""From a data set to usable rows of features."""

from dataclasses import dataclass, replace

import pandas as pd

from labrun.data.datasets import TableDataset
from labrun.data.inputs import Inputs
from labrun.data.samples import Samples
from labrun.data.twins import find_twins
from labrun.materials.config import Features
from labrun.progress import Progress


@dataclass(frozen=True)
class Prepared:
    """`samples.inputs` holds features, which `inputs` made from the values in `raw`."""

    samples: Samples
    raw: pd.DataFrame
    inputs: Inputs


def prepare(dataset: TableDataset, features: Features, progress: Progress) -> Prepared:
    with progress.stage("data"):
        samples = dataset.load()
    return featurize(samples, dataset, features, progress)


def featurize(
    samples: Samples, dataset: TableDataset, features: Features, progress: Progress
) -> Prepared:
    raw, featurizer = samples.inputs, features.build(dataset.nominal, dataset.final_y_is_yttrium)
    inputs = (
        Inputs(samples.representations)
        if samples.representations
        else Inputs.of(raw, samples.formula)
    )
    inputs = inputs.featurized_by(featurizer)
    with progress.stage("features"):
        encoding = inputs.encode(raw, cache=True)
    families, problems = samples.families, encoding.problems
    if (materials := encoding.materials) is not None:
        families = materials.element_set if families is None else families
        incomplete = samples.names[~materials.complete & dataset.drop_incomplete]
        reason = "an element lacks data for a feature"
        problems = {row: (formula, reason) for row, formula in incomplete.items()} | problems
    twins = find_twins(encoding, samples.twins) if dataset.keep_twins_together else None
    samples = replace(samples, inputs=encoding.features, twins=twins, families=families)
    return Prepared(samples.reject(problems), raw, inputs)
