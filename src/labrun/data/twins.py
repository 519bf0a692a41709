"""Which rows are one sample measured again, and so stay on one side of a split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from labrun.data.inputs import keys
from labrun.data.labels import FEWEST_SAMPLES
from labrun.data.representations import Encoding
from labrun.data.tables import headings

_MOST_REPLICATES = 10


def find_twins(encoding: Encoding, sample_names: pd.Series | None) -> pd.Series:
    """Join rows of one material, or else of equal inputs, and rows that share a sample name."""
    materials = encoding.materials
    twins = _by_inputs(encoding.identity) if materials is None else materials.material
    if sample_names is None:
        return twins
    first, second = pd.factorize(twins)[0], pd.factorize(sample_names)[0]
    named, size = second >= 0, 2 * len(twins)
    links = coo_array(
        (np.ones(named.sum()), (first[named], len(twins) + second[named])), (size, size)
    )
    joined = pd.Series(connected_components(links)[1][first], twins.index)
    # Fewer names than folds are kinds of sample, or count the replicates of each.
    return joined if joined.nunique() >= FEWEST_SAMPLES else twins


def _by_inputs(inputs: pd.DataFrame) -> pd.Series:
    """An id, a replicate counter or an operator tells no rows apart, even as an input."""
    labels = [n for n in inputs if headings.labels_the_row(n) or headings.says_who_measured(n)]
    labels = [name for name in labels if not headings.is_quantity(name)]
    for ignored in [labels] if labels else ([name] for name in inputs if _may_count(inputs[name])):
        if len(ignored) < inputs.shape[1]:
            key = keys(inputs.drop(columns=ignored))
            if key.nunique() >= 2 * FEWEST_SAMPLES and (labels or _counts(inputs[ignored[0]], key)):
                return key
    return keys(inputs)


def _may_count(values: pd.Series) -> bool:
    return (
        values.dtype == float
        and values.min() in (0, 1)
        and 2 <= values.max() <= _MOST_REPLICATES
        and values.isin(range(_MOST_REPLICATES + 1)).all()
        and not headings.is_quantity(str(values.name))
    )


def _counts(values: pd.Series, key: pd.Series) -> bool:
    """Tell whether the values run 1, 2, 3 within each set of otherwise equal rows."""
    return bool((values.groupby(key).rank(method="first") == values - values.min() + 1).all())
