"""The speed of a search's steps, and of suggesting."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks import inputs
from benchmarks.measure import Comparison, median_seconds
from benchmarks.pools import COURSE, PUBLISHED, problem
from benchmarks.strategies import own_picks
from labrun.materials.featurizer import FormulaFeaturizer
from labrun.search.config import SearchConfig
from labrun.search.surrogates import Forest, Lolopy

STEPS = 9


def against_baybe(seed):
    from benchmarks.peers.bayesian import picks

    for pool in (COURSE[0], *PUBLISHED):
        searches = picks(*problem(pool, seed), seed), own_picks("auto", *problem(pool, seed), seed)
        seconds = (median_seconds(search.__next__, STEPS) for search in searches)
        yield Comparison(f"a step of auto on {pool}", "BayBE", *seconds)


def large_forest(seed):
    features = magpie_features(1_100, seed)[:, 6:36]
    step = features[:1000], inputs.response(features[:1000], seed), features[1000:], [1, 2]
    for surrogate in (Lolopy(), Forest()):  # lets Java and Numba compile
        surrogate.forecasts(step[0][:200], step[1][:200], step[2], range(4))
    seconds = (median_seconds(lambda s=s: s.forecasts(*step), 1) for s in (Lolopy(), Forest()))
    yield Comparison("two fits of 1,000 × 30", "lolopy", *seconds)


def suggesting(seed):
    searcher = SearchConfig(["auto"], "max", 1, 5).searcher("auto", Forest())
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
