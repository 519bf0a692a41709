"""SHAP values of any fitted table pipeline, in terms of its input columns."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.explain import trees
from labrun.explain.attribution import Attribution
from labrun.explain.config import Shap
from labrun.explain.sampling import kernel_shap, permutation_shap
from labrun.models.pipeline import source_columns
from labrun.models.walks import PredictsWalks


def explain(
    pipeline: Pipeline, train: Samples, test: Samples, settings: Shap, share: float, seed: int
) -> Attribution:
    """Explain test rows: exactly if the model is made of trees, and otherwise by sampling.

    `share` is the part of the rows to be explained that this fold supplies.
    """
    model = pipeline[-1]
    if trees.supports(model):
        if settings.tree_rows and (count := max(round(settings.tree_rows * share), 1)) < len(test):
            test = test.draw(count, seed, "")
        values, base = trees.tree_shap(model, pipeline[0].transform(test.inputs))
    else:
        test = test.draw(min(max(round(settings.sample_rows * share), 1), len(test)), seed, "")
        background = train.draw(min(settings.background_rows, len(train)), seed, "")
        rows, reference = (pipeline[0].transform(part.inputs) for part in (test, background))
        sample = permutation_shap if isinstance(model, PredictsWalks) else kernel_shap
        values, base = sample(model, rows, reference, seed)

    # A category's one-hot columns add up to the value of the category.
    by_input = np.zeros((len(test), test.inputs.shape[1], values.shape[2]))
    np.add.at(by_input.swapaxes(0, 1), source_columns(pipeline), values.swapaxes(0, 1))
    outputs = (
        pipeline.classes_[-values.shape[2] :] if test.is_classification else [test.target.name]
    )
    return Attribution(
        by_input,
        np.tile(base, (len(test), 1)),
        _as_numbers(test.inputs),
        test.names,
        [str(name) for name in outputs],
    )


def _as_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """A category has no high or low, so plots colour it as a missing value."""
    return inputs.assign(**dict.fromkeys(inputs.select_dtypes("object"), np.nan))
