"""The searches on which strategies are compared. Needs LABRUN_DATA."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import rosen

from labrun.config.composing import compose
from labrun.data.cache import cached
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.progress import Progress
from labrun.search.pareto import is_on_front
from labrun.tasks.sl.pool import course_sets, draw_pool, starting_set
from labrun.tasks.supervised.study import study

# A pool's file, its number of input columns, and the signs of the targets that follow them.
DESIGN = {
    "Crossed barrel": ("benchmarks/liang2021_Crossed_barrel.csv", 4, [1]),
    "AgNP": ("benchmarks/liang2021_AgNP.csv", 5, [-1]),
    "AutoAM": ("benchmarks/liang2021_AutoAM.csv", 4, [1]),
    "ZT": ("benchmarks/borg2023_ZT_300K.csv", 1, [1]),
    "PCE10": ("pools/olympus_photo_pce10.csv", 4, [-1]),
    "EDBO": ("pools/edbo_yield_cost.csv", 5, [1]),
    "EDBO, 2 targets": ("pools/edbo_yield_cost.csv", 5, [1, -1]),
}
# Standard test functions, to be minimised, with the number of their variables.
FUNCTIONS = {"Branin": 2, "Rosenbrock": 4, "Ackley": 5, "Styblinski-Tang": 6}
SCORING = {
    "OER": ("pools/olympus_oer_plate_3496.csv", 6, [-1]),
    "HPLC": ("pools/olympus_hplc.csv", 6, [1]),
    "Buchwald": ("pools/olympus_buchwald_a.csv", 4, [1]),
    "LNP": ("pools/olympus_lnp3.csv", 5, [1]),
    "Dye lasers": ("pools/olympus_dye_lasers.csv", 3, [1]),
    "LNP, 3 targets": ("pools/olympus_lnp3.csv", 5, [1, 1, -1]),
    "Dye lasers, 3 targets": ("pools/olympus_dye_lasers.csv", 3, [1, -1, 1]),
}
COURSE = ("course, relevant", "course, all")
N_START = 10


class Problem(NamedTuple):
    features: np.ndarray
    merits: np.ndarray
    """With a column a target. Higher is better."""
    start: np.ndarray


def problem(pool, seed):
    if pool in COURSE:
        group = cached("benchmark", ("group", seed), lambda: _group(seed))
        return Problem(group[pool.removeprefix("course, ")], np.c_[group["merit"]], group["start"])
    features, merits = _sampled(pool) if pool in FUNCTIONS else _published(pool)
    others = np.flatnonzero(~is_on_front(merits))
    order = np.random.default_rng(seed).permutation(len(others))
    return Problem(features, merits, others[order[:N_START]])


def _group(seed):
    config = compose(["experiment=assignment", f"seed={seed}"]).task
    ranked = study(config, Progress())
    pool = draw_pool(ranked.samples, pd.DataFrame(), config)
    n_relevant = ranked.result.metrics["shap/n_relevant"]
    sets = course_sets(list(ranked.importance.index), n_relevant, config.sl.n_features)
    start = starting_set(pool.merit, config, np.random.default_rng(seed))
    tables = {name: pool.samples.inputs[columns].to_numpy(float) for name, columns in sets.items()}
    return {**tables, "merit": pool.merit, "start": start}


@functools.cache
def _sampled(name, count=1_000):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (FUNCTIONS[name], count))
    if name == "Branin":
        a, b = 7.5 * x[0] + 2.5, 7.5 * x[1] + 7.5
        valley = (b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2
        y = valley + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10
    elif name == "Rosenbrock":
        y = rosen(2 * x)
    elif name == "Ackley":
        z = 5 * x - 2
        bowl = -20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=0)))
        y = bowl - np.exp(np.cos(2 * np.pi * z).mean(axis=0))
    else:
        y = ((5 * x) ** 4 - 16 * (5 * x) ** 2 + 25 * x).sum(axis=0) / 2
    return x.T, -y[:, None]


@functools.cache
def _published(name):
    file, n_inputs, signs = (DESIGN | SCORING)[name]
    table = pd.read_csv(Path(os.environ["LABRUN_DATA"], file))
    table = table.drop(columns="new_index", errors="ignore")
    inputs, targets = table.iloc[:, :n_inputs], table.iloc[:, n_inputs : n_inputs + len(signs)]
    if "formula" in inputs:
        inputs = pd.DataFrame(FormulaFeaturizer(on_error="nan").transform(inputs.formula))
    means = targets.groupby([inputs[name] for name in inputs], sort=False).mean()
    features = pd.get_dummies(means.index.to_frame(), dtype=float)
    return features.loc[:, features.nunique() > 1].to_numpy(float), means.to_numpy() * signs
