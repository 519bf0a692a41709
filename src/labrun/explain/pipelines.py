"""SHAP values of any fitted table pipeline, in terms of its input columns."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun import cores
from labrun.data.samples import Samples
from labrun.explain import trees
from labrun.explain.attribution import Attribution
from labrun.explain.config import Shap
from labrun.models.pipeline import source_columns


def explain(
    pipeline: Pipeline, train: Samples, test: Samples, settings: Shap, share: float, seed: int
) -> Attribution:
    """Explain test rows: exactly if the model is made of trees, and otherwise by sampling.

    `share` is the part of the rows to be explained that this fold supplies.
    """
    model = getattr(pipeline[-1], "forest_", pipeline[-1])
    if trees.supports(model):
        if settings.tree_rows and (count := max(round(settings.tree_rows * share), 1)) < len(test):
            test = test.draw(count, seed, "")
        values, base = trees.tree_shap(model, pipeline[0].transform(test.inputs))
    else:
        test = test.draw(min(max(round(settings.sample_rows * share), 1), len(test)), seed, "")
        background = train.draw(min(settings.background_rows, len(train)), seed, "")
        rows, reference = (pipeline[0].transform(part.inputs) for part in (test, background))
        values, base = _kernel_shap(model, rows, reference, seed)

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


@contextlib.contextmanager
def seeded_for_shap(seed: int) -> Iterator[None]:
    """The shap package draws from NumPy's global generator, which is the caller's too."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _kernel_shap(
    model: Any, rows: np.ndarray, reference: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    import shap

    with seeded_for_shap(seed), cores.one_blas_thread():
        explainer = shap.KernelExplainer(getattr(model, "predict_proba", model.predict), reference)
        coalitions = 2 * rows.shape[1] + 512
        values = explainer.shap_values(rows, nsamples=coalitions, l1_reg=0, silent=True)
    return values.reshape(*rows.shape, -1), np.atleast_1d(explainer.expected_value)


def _as_numbers(inputs: pd.DataFrame) -> pd.DataFrame:
    """A category has no high or low, so it counts as missing where values colour a plot."""
    return inputs.assign(**dict.fromkeys(inputs.select_dtypes("object"), np.nan))
