"""The searches on which strategies are compared. Needs LABRUN_DATA."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labrun.config.composing import compose
from labrun.data.cache import cached
from labrun.progress import Progress
from labrun.tasks.sl.pool import course_sets, draw_pool, starting_set
from labrun.tasks.supervised.prepare import prepare
from labrun.tasks.supervised.study import study

PUBLISHED = {
    "Crossed barrel": ("liang2021_Crossed_barrel.csv", "toughness", "max"),
    "AgNP": ("liang2021_AgNP.csv", "loss", "min"),
    "AutoAM": ("liang2021_AutoAM.csv", "Score", "max"),
    "ZT": ("borg2023_ZT_300K.csv", "ZT_300K", "max"),
}
COURSE = ("course, relevant", "course, all")


class Problem(NamedTuple):
    features: np.ndarray
    merit: np.ndarray
    start: np.ndarray


def problem(pool, seed):
    if pool in COURSE:
        group = cached("benchmark", ("group", seed), lambda: _group(seed))
        return Problem(group[pool.removeprefix("course, ")], group["merit"], group["start"])
    config, features, merit = _published(pool)
    return Problem(features, merit, starting_set(merit, config, np.random.default_rng(seed)))


def _group(seed):
    config = compose(["experiment=assignment", f"seed={seed}"]).task
    ranked = study(config, Progress())
    pool, n_relevant = draw_pool(ranked.samples, config), ranked.result.metrics["shap/n_relevant"]
    sets = course_sets(list(ranked.importance.index), n_relevant, config.sl.n_features)
    merit = pool.target.to_numpy(float)
    start = starting_set(merit, config, np.random.default_rng(seed))
    tables = {name: pool.inputs[columns].to_numpy(float) for name, columns in sets.items()}
    return {**tables, "merit": merit, "start": start}


@functools.cache
def _published(name):
    file, target, goal = PUBLISHED[name]
    path = Path(os.environ["LABRUN_DATA"], "benchmarks", file).resolve()
    choices = [f"dataset.path={path}", f"dataset.target={target}", f"sl.goal={goal}"]
    config = compose(["experiment=campaign", *choices]).task
    pool = draw_pool(prepare(config.dataset, config.features, Progress()).samples, config)
    features = pool.inputs.loc[:, pool.inputs.nunique() > 1].to_numpy(float)
    return config, features, config.sl.sign * pool.target.to_numpy(float)
