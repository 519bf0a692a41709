"""The pool of a simulated search: its rows, starting sets and feature sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from labrun.data.inputs import all_numbers
from labrun.data.samples import Samples
from labrun.errors import DataError
from labrun.explain.attribution import count_relevant
from labrun.explain.trees import tree_shap
from labrun.models.forest import ExtraTrees
from labrun.tasks.sl.config import SequentialLearningConfig

FeatureSets = dict[str, list[str]]


def draw_pool(samples: Samples, config: SequentialLearningConfig) -> Samples:
    """Return the pool, with every input a number."""
    if samples.is_classification:
        raise DataError("A search needs a target that is a number, and this one is a class.")
    if not config.dataset.course_ranking:
        samples = _with_repeats_averaged(samples)
    pool = samples.draw(config.sl.pool_size, config.seed, "sl.pool_size")
    return replace(pool, inputs=all_numbers(pool.inputs))


def starting_set(
    merit: np.ndarray, config: SequentialLearningConfig, rng: np.random.Generator
) -> np.ndarray:
    """Choose among the rows that are not optima. Of tied worst rows, the earlier is known."""
    others = np.flatnonzero(merit < merit.max())
    if len(others) < config.sl.n_start:
        raise DataError(
            f"Only {len(others)} of the pool's {len(merit)} rows are short of its best value, "
            f"which is too few for sl.n_start={config.sl.n_start}."
        )
    order = (
        merit[others].argsort(kind="stable")
        if config.sl.start == "worst"
        else rng.permutation(len(others))
    )
    return others[order[: config.sl.n_start]]


def course_sets(ranking: list[str], n_relevant: int, size: int) -> FeatureSets:
    """`all` is every relevant feature, then the least important ones until it has `size`."""
    relevant, others = ranking[:n_relevant], ranking[n_relevant:]
    return {"relevant": relevant, "all": relevant + others[::-1][: max(size - n_relevant, 0)]}


def blind_sets(known: Samples, varying: list[str], threshold: float, seed: int) -> FeatureSets:
    """`all` is every feature that varies, and `relevant` is ranked on the known rows alone."""
    rows = known.inputs[varying].to_numpy()
    forest = (
        ExtraTrees(50, None, 1, 1.0).build(seed, is_classification=False).fit(rows, known.target)
    )
    importance = pd.Series(np.abs(tree_shap(forest, rows)[0]).mean(axis=(0, 2)), varying)
    if not importance.any():
        return {"relevant": varying, "all": varying}
    shares = (importance / importance.sum()).sort_values(ascending=False, kind="stable")
    return {"relevant": list(shares.index[: count_relevant(shares, threshold)]), "all": varying}


def _with_repeats_averaged(samples: Samples) -> Samples:
    recipe = pd.util.hash_pandas_object(samples.inputs, index=False)
    averaged = replace(samples, target=samples.target.groupby(recipe).transform("mean"))
    return averaged.take(np.flatnonzero(~recipe.duplicated()))
