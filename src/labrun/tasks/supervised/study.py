"""Fit, test and explain a model of a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from labrun.data.samples import Samples
from labrun.explain.attribution import Attribution
from labrun.explain.trees import tree_shap
from labrun.models.stored import TablePredictor
from labrun.progress import Progress
from labrun.result import Result
from labrun.tasks.supervised import write_up
from labrun.tasks.supervised.config import Supervised
from labrun.tasks.supervised.prepare import prepare


@dataclass(frozen=True)
class Study:
    """The result, with what sequential learning goes on from."""

    result: Result
    samples: Samples
    importance: pd.Series | None


def study(config: Supervised, progress: Progress) -> Study:
    prepared = prepare(config.dataset, config.features, progress)
    samples = prepared.samples.draw(config.dataset.n_rows, config.seed, "dataset.n_rows")
    ((train, test),) = (
        map(samples.take, fold) for fold in config.split.folds(len(samples), config.seed)
    )
    with progress.stage("fit"):
        pipeline = Pipeline([("model", config.model.build(config.seed, samples.is_classification))])
        pipeline.fit(train.inputs, train.target)
        pipeline[-1].set_params(n_jobs=None)

    result = Result(samples.title, source=samples.source)
    result.model = TablePredictor(prepared.columns, samples.formula, prepared.featurizer, pipeline)
    write_up.add_regression(result, test, pipeline.predict(test.inputs), len(train))
    importance = None
    if config.shap.enabled:
        with progress.stage("shap"):
            values, base = tree_shap(pipeline[-1], test.inputs)
            attribution = Attribution(
                values,
                np.tile(base, (len(test), 1)),
                test.inputs,
                test.names,
                [str(test.target.name)],
            )
            importance = write_up.add_shap(
                result, attribution, config.shap.threshold, test.target_label
            )
    write_up.add_data(result, prepared.samples, len(samples))
    return Study(result, samples, importance)
