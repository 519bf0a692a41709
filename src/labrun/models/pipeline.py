"""Fitting a table model, with every learned step inside the training rows."""

import warnings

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

_SCALERS = {"minmax": MinMaxScaler, "standard": StandardScaler}
_MOST_CATEGORIES = 100


def fit_pipeline(model: TableModel, train: Samples, seed: int) -> Pipeline:
    estimator = model.build(seed, train.is_classification)
    if train.formula and hasattr(estimator, "derived"):
        # A formula's features come first, so the encoder leaves them where they are.
        estimator.derived = np.flatnonzero(train.inputs.columns.isin(DERIVED_LABELS)).tolist()
    pipeline = Pipeline([("encode", _encoder(model, train.inputs)), ("model", estimator)])
    with cores.one_blas_thread(), warnings.catch_warnings():
        # The iteration limit is a setting like any other, not a fault.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        pipeline.fit(train.inputs, train.target)
    if hasattr(estimator, "n_jobs"):
        estimator.n_jobs = None  # threads would add up a forest's predictions in any order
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
        sources += positions if name == "numbers" else positions * (produced.stop - produced.start)
    return np.array(sources)


def _encoder(model: TableModel, inputs: pd.DataFrame) -> ColumnTransformer:
    is_category = (inputs.dtypes == "object").to_numpy()
    steps = [_SCALERS[model.scaling]()] if model.scaling else []
    if not model.takes_gaps:
        steps.insert(0, SimpleImputer(strategy="median", keep_empty_features=True))
    scaler = make_pipeline(*steps) if steps else "passthrough"
    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    return ColumnTransformer(
        [
            ("numbers", scaler, np.flatnonzero(~is_category).tolist()),
            *((f"category{i}", one_hot, [i]) for i in np.flatnonzero(is_category).tolist()),
        ],
        verbose_feature_names_out=False,
    )
