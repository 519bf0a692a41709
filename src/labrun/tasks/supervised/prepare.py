"""From a data set to usable rows of features."""

from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from labrun import materials
from labrun.data.cache import Arrays, cached, one_at_a_time
from labrun.data.datasets import TableDataset
from labrun.data.samples import Samples
from labrun.data.source import checksum, digest
from labrun.materials.config import Features
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.models.stored import with_features
from labrun.progress import Progress

_MOST_ROWS_CACHED = 100_000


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
        table, problems = _features(featurizer, formulas.tolist())
        incomplete = np.flatnonzero(np.isnan(table).any(axis=1)).tolist()
        reasons = dict.fromkeys(incomplete, "an element lacks data for a feature")
        inputs = with_features(samples.inputs, samples.formula, featurizer, table)
        usable = replace(samples, inputs=inputs).reject(reasons | problems, formulas)
    return Prepared(usable, columns, featurizer)


def _features(
    featurizer: FormulaFeaturizer, formulas: list[str]
) -> tuple[np.ndarray, dict[int, str]]:
    """Return the features and each unreadable formula's reason, computed once for a whole sweep."""

    def compute() -> Arrays:
        compositions = featurizer.read(formulas)
        return {
            "table": featurizer.featurize(compositions),
            "refused": np.array(list(compositions.problems), int),
            "reasons": np.array(list(compositions.problems.values()), str),
        }

    if len(formulas) > _MOST_ROWS_CACHED:
        arrays = compute()
    else:
        code = [checksum(file) for file in sorted(Path(materials.__file__).parent.glob("*.py"))]
        libraries = [version(name) for name in ("matminer", "numpy", "pymatgen", "pymatgen-core")]
        key = digest([formulas, featurizer.get_params(), code, libraries])
        with one_at_a_time(key):
            arrays = cached("features", key, compute)
    return arrays["table"], dict(
        zip(arrays["refused"].tolist(), arrays["reasons"].tolist(), strict=True)
    )
