"""The pool of a simulated search: its rows, starting sets and feature sets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from labrun.data.datasets import UserTable
from labrun.data.inputs import all_numbers, average_repeats
from labrun.data.samples import Samples
from labrun.data.tables.numbers import read_numbers
from labrun.data.user_table import read_user_file
from labrun.errors import DataError
from labrun.explain.attribution import count_relevant
from labrun.explain.trees import tree_shap
from labrun.models.trees.forest import Forest
from labrun.search.objective import Objective
from labrun.tasks.sl.config import SequentialLearningConfig

FeatureSets = dict[str, list[str]]


@dataclass(frozen=True)
class Pool:
    """Every input of `samples` is a number. `values` has a column for each outcome."""

    samples: Samples
    objective: Objective
    values: np.ndarray

    @cached_property
    def merit(self) -> np.ndarray:
        """One number a row, which is highest for the best rows and −∞ outside the limits."""
        merits = self.objective.merits(self.values)
        if merits.shape[1] > 1:
            ranks = pd.DataFrame(merits).rank(pct=True).mean(axis="columns")
            merits = np.c_[np.where(self.objective.best_rows(self.values), 2, ranks)]
        return np.where(self.objective.counts(self.values), merits[:, 0], -np.inf)


def split_outcomes(
    config: SequentialLearningConfig,
) -> tuple[SequentialLearningConfig, pd.DataFrame]:
    """Return the config for the first target alone, and the values of the other outcomes."""
    dataset, sl = config.dataset, config.sl
    if not isinstance(dataset, UserTable) or (len(sl.goals) == 1 and not sl.limits):
        return config, pd.DataFrame()
    table, first = read_user_file(dataset)[0], dataset.targets[:1]
    others = Objective.of(table, dataset.targets, sl).names[len(first) :]
    dataset = replace(dataset, target=[*first], ignore=[*dataset.ignore, *others])
    alone = replace(config, dataset=dataset, sl=replace(sl, goal=sl.goals[0]))
    return alone, pd.DataFrame({name: read_numbers(table, name) for name in others})


def draw_pool(samples: Samples, others: pd.DataFrame, config: SequentialLearningConfig) -> Pool:
    """Rows that lack one of the other outcomes are left out."""
    if samples.is_classification:
        raise DataError("A search needs a target that is a number, and this one is a class.")
    values = samples.target.to_frame(samples.target_label).join(others)
    objective = Objective.of(values, list(values)[: len(config.sl.goals)], config.sl)
    if not config.dataset.course_ranking:
        values = average_repeats(samples.inputs, values)
    values = values.dropna()
    pool = samples.take(samples.target.index.get_indexer(values.index))
    pool = replace(pool, target=values.iloc[:, 0].rename(samples.target.name))
    pool = pool.draw(config.sl.pool_size, config.seed, "sl.pool_size")
    drawn = values.loc[pool.target.index].to_numpy(float)
    if not objective.counts(drawn).any():
        raise DataError("No row of the pool has every target measured and is within sl.limits.")
    return Pool(replace(pool, inputs=all_numbers(pool.inputs)), objective, drawn)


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


def blind_sets(
    inputs: pd.DataFrame, values: np.ndarray, threshold: float, seed: int
) -> FeatureSets:
    """`all` is every feature, and `relevant` is ranked on these known rows, for each outcome."""
    rows, relevant = inputs.to_numpy(float), []
    for column in values.T:
        forest = Forest.grow(rows, column, 50, rows.shape[1], seed)
        importance = pd.Series(np.abs(tree_shap(forest, rows)[0]).mean(axis=(0, 2)), inputs.columns)
        if importance.any():
            shares = (importance / importance.sum()).sort_values(ascending=False, kind="stable")
            relevant += list(shares.index[: count_relevant(shares, threshold)])
    return {"relevant": list(dict.fromkeys(relevant or inputs)), "all": list(inputs)}
