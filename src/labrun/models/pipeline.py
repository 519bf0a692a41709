"""Fitting a table model, with every learned step inside the training rows."""

import warnings
from collections.abc import Collection

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from labrun import cores
from labrun.data.samples import Samples
from labrun.materials.featurizer import DERIVED_LABELS
from labrun.models.base import TableModel
from labrun.models.interfaces import UsesDerivedColumns

_SCALERS = {"minmax": MinMaxScaler, "standard": StandardScaler}
_MOST_CATEGORIES = 100


def fit_pipeline(
    model: TableModel, train: Samples, computed: Collection[str], seed: int
) -> Pipeline:
    """`computed` names the inputs that are features of a formula, and not the user's own."""
    estimator = model.build(seed, train.is_classification)
    if isinstance(estimator, UsesDerivedColumns):
        # A formula's features come first, so the encoder leaves them where they are.
        derived = set(computed).intersection(DERIVED_LABELS)
        estimator.derived = np.flatnonzero(train.inputs.columns.isin(derived)).tolist()
    pipeline = Pipeline([("encode", _encoder(model, train.inputs, computed)), ("model", estimator)])
    with cores.one_blas_thread(), warnings.catch_warnings():
        # Reaching max_iter is expected: the user set it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        pipeline.fit(train.inputs, train.target)
    if "n_jobs" in estimator.get_params(deep=False):
        # Threads would add up a forest's predictions in any order.
        estimator.set_params(n_jobs=None)
    return pipeline


def classify(pipeline: Pipeline, inputs: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame | None]:
    """Return each row's class, and the probabilities if the model has them."""
    if not hasattr(pipeline, "predict_proba"):
        return pipeline.predict(inputs), None
    chances = pipeline.predict_proba(inputs)
    return pipeline.classes_[chances.argmax(axis=1)], pd.DataFrame(
        chances, columns=pipeline.classes_
    )


def source_columns(pipeline: Pipeline) -> np.ndarray:
    """Return, for each column that the estimator sees, the position of the input it came from."""
    encoder = pipeline[0]
    sources = []
    for name, _, positions in encoder.transformers:
        produced = encoder.output_indices_[name]
        sources += positions * (produced.stop - produced.start if len(positions) == 1 else 1)
    return np.array(sources)


def _encoder(
    model: TableModel, inputs: pd.DataFrame, computed: Collection[str]
) -> ColumnTransformer:
    is_category = (inputs.dtypes == "object").to_numpy()
    fill = [] if model.takes_gaps else [SimpleImputer(strategy="median", keep_empty_features=True)]
    scale = [_SCALERS[model.scaling]()] if model.scaling else []
    # A computed feature can be nearly constant until a new element appears, and is then thousands
    # of standard deviations away. So a model that scales it sees it within its training range.
    is_clipped = inputs.columns.isin(computed if scale else [])
    numbers = [("numbers", [*fill, *scale], ~is_category & ~is_clipped)]
    if is_clipped.any():
        numbers.insert(0, ("computed", [*fill, MinMaxScaler(clip=True), *scale], is_clipped))
    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    return ColumnTransformer(
        [
            *(
                (
                    name,
                    make_pipeline(*steps) if steps else "passthrough",
                    np.flatnonzero(used).tolist(),
                )
                for name, steps, used in numbers
            ),
            *((f"category{i}", one_hot, [i]) for i in np.flatnonzero(is_category).tolist()),
        ],
        verbose_feature_names_out=False,
    )
