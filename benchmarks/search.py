"""The speed of a search's steps, and of suggesting."""

import time

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from benchmarks import inputs
from benchmarks.measure import Comparison, empty_folder, median_seconds
from benchmarks.pools import COURSE, SCORING, problem
from benchmarks.strategies import own_picks
from labrun.config.composing import compose
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.progress import Progress
from labrun.search.loop import Searcher
from labrun.search.strategies import auto
from labrun.search.surrogates import Blend, Forest, Lolopy

STEPS = 9


def against_baybe(seed):
    from benchmarks.peers.bayesian import picks

    for pool in (COURSE[0], *SCORING):
        searches = picks(*problem(pool, seed), seed), own_picks("auto", *problem(pool, seed), seed)
        seconds = (median_seconds(search.__next__, STEPS) for search in searches)
        yield Comparison(f"a step of auto on {pool}", "BayBE", *seconds)
    yield from continuous(seed)


def continuous(seed):
    """Suggest five rows in a cube of 12 dimensions, from 150 on a hill whose top is 0."""
    from benchmarks.peers.bayesian import continuous_batch

    rng = np.random.default_rng(seed)
    top, mixing = rng.uniform(0.2, 0.8, 12), np.eye(12) + rng.normal(0, 0.2, (12, 12))
    known = rng.random((150, 12))

    def height(rows):
        return -np.log1p((((rows - top) @ mixing) ** 2).sum(axis=1))

    table = pd.DataFrame(known).add_prefix("x")
    ranges = "candidates.ranges={" + ",".join(f"{name}:[0,1]" for name in table) + "}"
    with empty_folder() as folder:
        table.assign(height=height(known)).to_csv(file := folder / "sheet.csv", index=False)
        task = compose(
            ["task=suggest", f"dataset.path={file}", "dataset.target=height", ranges]
        ).task
        task.run(Progress())  # imports, and loads the kernels
        started = time.process_time()
        ours = task.run(Progress()).tables["suggestions.csv"][list(table)].to_numpy()
    halfway = time.process_time()
    theirs = continuous_batch(known, height(known), 5, seed)
    bests = (height(rows).max() for rows in (ours, theirs, known))
    remark = "CPU time; best of the batch {:.3f}, BayBE's {:.3f}, of the rows {:.3f}".format(*bests)
    seconds = time.process_time() - halfway, halfway - started
    yield Comparison("a batch of five in 12 continuous dimensions", "BayBE", *seconds, remark)


def large_forest(seed):
    features = magpie_features(1_100, seed)[:, 6:36]
    step = features[:1000], inputs.response(features[:1000], seed), features[1000:], [1, 2]
    for surrogate in (Lolopy(), Forest()):  # lets Java and Numba compile
        surrogate.fit(step[0][:200], step[1][:200], step[2], range(4))(step[2])
    seconds = (median_seconds(lambda s=s: s.fit(*step)(step[2]), 1) for s in (Lolopy(), Forest()))
    yield Comparison("two fits of 1,000 × 30", "lolopy", *seconds)


def suggesting(seed):
    searcher = Searcher(Blend(), auto, 1, 5)
    rng = np.random.default_rng(seed)
    for features in (magpie_features(102_000, seed), rng.random((102_000, 6))):
        known, candidates = features[:2000], features[2000:]
        values, forest = inputs.response(known, seed), RandomForestRegressor(100, n_jobs=-1)
        yield Comparison(
            f"a batch from 2,000 known rows and 100,000 candidates, {features.shape[1]} features",
            "scikit-learn's forest",
            median_seconds(
                lambda f=forest, k=known, v=values, c=candidates: f.fit(k, v).predict(c), 3
            ),
            median_seconds(
                lambda k=known, v=values, c=candidates: searcher.choose(k, v, c, rng), 3
            ),
        )


def magpie_features(count, seed):
    featurizer = FormulaFeaturizer(on_error="nan")
    return np.nan_to_num(featurizer.transform(inputs.random_formulas(count, seed)))
